"""Prints random formulas and traces as JSON, with what Spot and ltlf2dfa say of each pair.

Spot judges every trace. ltlf2dfa builds automata only with MONA, so its part is to read the text:
its own normal form, fully bracketed, is what Spot then judges for it.
"""

import argparse
import json
import random
from typing import Any

import spot
from ltlf2dfa import ltlf
from ltlf2dfa.parser.ltlf import LTLfParser

ATOMS = ["a", "b", "c"]
TRACES_PER_FORMULA = 8
# Constants, prefixes and infixes. Both tools read the first set, and only Spot the second.
COMMON = (
    ["true", "false", "True"],
    ["!", "~", "X", "WX", "F", "G"],
    ["&", "&&", "|", "||", "->", "=>", "<->", "<=>", "U", "R"],
)
SPOT_ONLY = (["1", "0"], ["[]", "<>", "X[!]", "F[1,3]", "G[0..2]"], ["W", "M", "xor", "V"])
# Spot's X and F[1,3] hold at the end of a trace. Agon's and ltlf2dfa's do not.
IN_SPOTS_WORDS = {"X": "X[!]", "WX": "X", "F[1,3]": "F[1,3!]"}
LTLF2DFA_OPERATORS = {
    ltlf.LTLfNot: "!",
    ltlf.LTLfNext: "X[!]",
    ltlf.LTLfWeakNext: "X",
    ltlf.LTLfEventually: "F",
    ltlf.LTLfAlways: "G",
    ltlf.LTLfAnd: "&",
    ltlf.LTLfOr: "|",
    ltlf.LTLfUntil: "U",
    ltlf.LTLfRelease: "R",
}


def random_words(rng: random.Random, depth: int, spot_only: bool) -> list[str]:
    """A formula with few brackets, so that the tools' own grouping decides."""
    constants, prefixes, infixes = (
        common + (more if spot_only else []) for common, more in zip(COMMON, SPOT_ONLY, strict=True)
    )
    if depth == 0 or rng.random() < 0.1:
        return [rng.choice(ATOMS if rng.random() < 0.9 else constants)]
    operand = random_words(rng, depth - 1, spot_only)
    if rng.random() < 0.35:
        return [rng.choice(prefixes), *operand]
    words = [*operand, rng.choice(infixes), *random_words(rng, depth - 1, spot_only)]
    return ["(", *words, ")"] if rng.random() < 0.3 else words


def bracketed(formula: Any) -> str:  # noqa: ANN401
    if isinstance(formula, ltlf.LTLfImplies | ltlf.LTLfEquivalence):
        return bracketed(formula.to_nnf())
    operator = LTLF2DFA_OPERATORS.get(type(formula))
    if operator is None:
        return str(formula)
    if isinstance(formula, ltlf.LTLfUnaryOperator):
        return f"{operator}({bracketed(formula.f)})"
    # Its chains of U and of R group to the right.
    text = f"({bracketed(formula.formulas[-1])})"
    for operand in reversed(formula.formulas[:-1]):
        text = f"(({bracketed(operand)}) {operator} {text})"
    return text


def judge(text: str, traces: list[list[list[str]]]) -> list[bool]:
    automaton = spot.translate(spot.from_ltlf(spot.formula(text)), "any", "low")
    verdicts = []
    for trace in traces:
        steps = [
            " & ".join(["alive", *(a if a in step else f"!{a}" for a in ATOMS)]) for step in trace
        ]
        word = spot.parse_word("; ".join([*steps, "cycle{!alive}"]))
        verdicts.append(automaton.intersects(word.as_automaton()))
    return verdicts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, required=True)
    parser.add_argument("--formulas", type=int, required=True)
    args = parser.parse_args()
    rng = random.Random(args.seed)
    read_with_ltlf2dfa = LTLfParser()
    examples = []
    for index in range(args.formulas):
        spot_only = index % 3 == 0
        words = random_words(rng, 3, spot_only)
        text = " ".join(words)
        traces = [
            [[atom for atom in ATOMS if rng.random() < 0.5] for _ in range(rng.randint(1, 6))]
            for _ in range(TRACES_PER_FORMULA)
        ]
        verdicts = {"spot": judge(" ".join(IN_SPOTS_WORDS.get(w, w) for w in words), traces)}
        if not spot_only:
            verdicts["ltlf2dfa"] = judge(bracketed(read_with_ltlf2dfa(text).to_nnf()), traces)
        examples.append({"formula": text, "traces": traces, "verdicts": verdicts})
    print(json.dumps(examples))


if __name__ == "__main__":
    main()
