"""Builds the cluster's two images with Docker, and saves them for containerd to import."""

import os
from contextlib import ExitStack
from pathlib import Path

from .processes import ROOT, output

ARCHIVE = "images.tar"
# The tag is this process's own, so that no image of the user's is replaced.
TAG = f"kubelet-{os.getpid()}"
AGON = "localhost/agon"
PAUSE = "localhost/pause"


def save(base_image: str, prefix: Path, archive: Path) -> None:
    """Agon's image is the Dockerfile's runtime stage with `prefix`. Docker keeps neither."""
    runtime = f"localhost/agon-runtime:{TAG}"
    with ExitStack() as cleanup:

        def build(name: str, dockerfile: str, *arguments: str | Path) -> None:
            flags = ["--quiet", "--force-rm", "--network=none", f"--tag={name}"]
            output("docker", "build", *flags, *arguments, stdin=dockerfile)
            cleanup.callback(output, "docker", "rmi", name)

        dockerfile = (ROOT / "deploy/Dockerfile").read_text()
        build(runtime, dockerfile, "--target=runtime", f"--build-arg=BASE_IMAGE={base_image}", "-")
        build(f"{AGON}:{TAG}", f"FROM {runtime}\nCOPY . /opt/agon\n", "--file=-", prefix)
        # A pause container only has to hold its pod's namespaces open.
        build(f"{PAUSE}:{TAG}", f'FROM {runtime}\nENTRYPOINT ["sleep", "infinity"]\n', "-")
        output("docker", "save", "--output", archive, f"{AGON}:{TAG}", f"{PAUSE}:{TAG}")


def load() -> None:
    """Imports the archive into the sandbox's containerd, with the names that the pods use."""
    ctr = ["ctr", "--namespace=k8s.io", "images"]
    output(*ctr, "import", ARCHIVE)
    Path(ARCHIVE).unlink()
    names = {AGON: "docker.io/library/agon:cpu", PAUSE: f"{PAUSE}:1"}
    for image in output(*ctr, "list", "--quiet").split():
        if name := names.get(image.partition(":")[0]):
            output(*ctr, "tag", image, name)
