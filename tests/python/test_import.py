import doctest
import subprocess
import sys
from pathlib import Path

import nbclient
import nbformat
import pytest

import agon

SOURCE = Path(__file__).resolve().parents[2]
USES = {
    "agon": "agon.train('smoke/tic_tac_toe', progress=False).player().think('', simulations=8)",
    "torch": "torch.nn.Conv2d(2, 2, 3)(torch.ones(1, 2, 4, 4)).sum().backward()",
    "grpc": "s = grpc.server(None); s.add_insecure_port('127.0.0.1:0'); s.start(); s.stop(0)",
    "pyspiel": "str(pyspiel.load_game('chess').new_initial_state())",
}


@pytest.mark.parametrize("order", [list(USES), list(reversed(USES))], ids=["first", "last"])
def test_it_shares_a_process_with_other_native_packages(order):
    lines = [f"import {name}; {USES[name]}" for name in order] + [USES[name] for name in order]
    subprocess.run([sys.executable, "-c", "\n".join(lines)], check=True)


def test_importing_loads_nothing_heavy():
    heavy = "{'torch', 'pyspiel', 'pettingzoo', 'agon._core'}"
    check = f"import agon, sys; assert not {heavy} & sys.modules.keys()"
    subprocess.run([sys.executable, "-c", check], check=True)


def test_it_is_the_installed_package_and_has_types_and_docstrings():
    assert not Path(agon.__file__).is_relative_to(SOURCE)
    assert Path(agon.__file__).with_name("py.typed").exists()
    assert [name for name in agon.__all__ if not getattr(agon, name).__doc__] == []
    assert doctest.testmod(agon) == (0, 3)


def test_the_notebook_runs_and_shows_progress():
    notebook = nbformat.read(SOURCE / "examples/python/tour.ipynb", as_version=4)
    nbclient.execute(notebook, cwd=".")
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    assert any("<progress" in output.get("data", {}).get("text/html", "") for output in outputs)
