"""Grammars: which segments a protein may have, in what order and how long."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Self

import attrs
import numpy as np

from protloc import Bools, Floats, Ints, Proteins, Span, UserError, param, stored
from protloc.toolbox import suggest
from protloc_plugins.decoders.lattice import Lattice

MOST_STATES = 200

ANY_CLASS = "*"

_ANY_LENGTH = 2**40


@stored("viterbi.state")
@attrs.frozen
class State:
    """One kind of segment."""

    emits: dict[str, float] | tuple[str, ...] | None = param(
        None,
        "The classes whose probabilities it adds up, or a share of each; '*' is all others. "
        "By default, its own name.",
        above=0,
        at_most=1,
    )
    span: str | None = param(
        None, "The class of the span that it gives, or '' for none. By default, the first emitted."
    )
    least: int = param(1, "The least number of residues.", at_least=1, at_most=100_000)
    most: int | None = param(None, "The most, if there is a limit.", at_least=1, at_most=100_000)
    next: tuple[str, ...] = param((), "The states that may follow it.")
    first: bool = param(False, "Whether a protein may begin with it.")
    last: bool = param(False, "Whether a protein may end with it.")
    cost: float = param(0.0, "Taken off a path's log score each time.", at_least=-1e3, at_most=1e3)
    when: dict[str, tuple[str | bool, ...]] = param(
        attrs.Factory(dict), "The values that traits or earlier outputs must have."
    )
    covers: dict[str, tuple[str, ...]] = param(
        attrs.Factory(dict),
        "Classes of an earlier output. Where that has run, the state is exactly their spans.",
    )

    def emitted(self, name: str) -> dict[str, float]:
        emits = (name,) if self.emits is None else self.emits
        return emits if isinstance(emits, dict) else dict.fromkeys(emits, 1.0)

    def reported(self, name: str) -> str:
        first = next(iter(self.emitted(name)), "")
        return (first if first != ANY_CLASS else "") if self.span is None else self.span

    def is_tied(self, traits: Mapping[str, Any]) -> bool:
        return any(isinstance(traits[output], tuple) for output in self.covers)

    def is_open(self, name: str, protein: Proteins, traits: Mapping[str, Any]) -> bool:
        if self.is_tied(traits):
            return bool(self.covered(traits))
        wanted = all(protein.may_be(trait, values)[0] for trait, values in self.when.items())
        return wanted and bool(self.emitted(name))

    def covered(self, traits: Mapping[str, Any]) -> list[Span]:
        pairs = [pair for pair in self.covers.items() if isinstance(traits[pair[0]], tuple)]
        return [span for key, names in pairs for span in traits[key] if span.name in names]


def traits_read(states: Mapping[str, State]) -> tuple[str, ...]:
    return tuple(sorted({name for one in states.values() for name in (*one.when, *one.covers)}))


def check_grammar(states: Mapping[str, State]) -> None:
    """Refuse a grammar with a state that no path can use."""
    if not 0 < len(states) <= MOST_STATES:
        raise UserError(f"The 'grammar' needs 1 to {MOST_STATES} states, not {len(states):,}.")
    for name, state in states.items():
        if state.most is not None and state.most < state.least:
            raise UserError(
                f"No path satisfies the state '{name}': its least length, {state.least}, is above "
                f"its most, {state.most}."
            )
        if not state.emitted(name) and not state.covers:
            raise UserError(f"The state '{name}' needs a class in 'emits', or spans in 'covers'.")
        for other in state.next:
            if other not in states:
                raise UserError(
                    f"The state '{name}' is followed by '{other}', which is no state. "
                    f"{suggest(other, states)}"
                )
    steps = [(name, other) for name, state in states.items() for other in state.next]
    begun = _reached([name for name in states if states[name].first], steps)
    ending = _reached([name for name in states if states[name].last], [(b, a) for a, b in steps])
    if not begun & ending:
        raise UserError(
            "No path satisfies the 'grammar': 'next' must lead from a state with first = true to "
            "one with last = true."
        )
    for name in states:
        if name not in begun & ending:
            lack = "leads to none with last" if name in begun else "follows from none with first"
            raise UserError(f"No path goes through the state '{name}': it {lack} = true.")


def _reached(names: Iterable[str], steps: Sequence[tuple[str, str]]) -> set[str]:
    found = set(names)
    while new := {after for before, after in steps if before in found} - found:
        found |= new
    return found


@attrs.frozen(eq=False)
class Choice:
    """The states that are open to proteins with certain traits, as arrays."""

    lattice: Lattice
    emissions: Floats
    """The share of each class that a state emits: (classes, states)."""
    kinds: Ints
    """The class of each state's span, or -1."""
    tied: dict[int, State]

    @classmethod
    def of(cls, grammar: Mapping[str, State], classes: Sequence[str], protein: Proteins) -> Self:
        traits = {name: protein.trait(name)[0] for name in traits_read(grammar)}
        states = {name: one for name, one in grammar.items() if one.is_open(name, protein, traits)}
        places = {name: place for place, name in enumerate(states)}
        tied = {places[name]: one for name, one in states.items() if one.is_tied(traits)}
        # The earlier output has already judged a tied span, and reports it.
        free: dict[str, Any] = {
            "emits": (ANY_CLASS,),
            "span": "",
            "least": 1,
            "most": None,
            "cost": 0.0,
        }
        states |= {n: attrs.evolve(one, **free) for n, one in states.items() if places[n] in tied}
        each = states.values()
        steps = {(places[a], places[b]) for a in states for b in states[a].next if b in states}
        sources, targets = np.array(sorted(steps), dtype=np.int64).reshape(-1, 2).T.copy()
        lattice = Lattice(
            np.array([one.least for one in each], dtype=np.int64),
            np.array([one.most or _ANY_LENGTH for one in each], dtype=np.int64),
            np.array([one.cost for one in each], dtype=np.float64),
            np.array([one.first for one in each], dtype=bool),
            np.array([one.last for one in each], dtype=bool),
            sources,
            targets,
        )
        emitted = [one.emitted(name) for name, one in states.items()]
        emissions = [[one.get(name, one.get(ANY_CLASS, 0)) for one in emitted] for name in classes]
        spans = [one.reported(name) for name, one in states.items()]
        kinds = np.array([classes.index(span) if span else -1 for span in spans], dtype=np.int64)
        return cls(lattice, np.array(emissions, dtype=np.float32), kinds, tied)

    def allowed(self, length: int, traits: Mapping[str, Any]) -> Bools:
        """Which states may hold each residue: (length, states)."""
        allowed = np.full((length, len(self.kinds)), not self.tied)
        if not self.tied:
            return allowed
        for place, state in self.tied.items():
            for span in state.covered(traits):
                allowed[span.start - 1 : span.end, place] = True
        free = np.array([place not in self.tied for place in range(len(self.kinds))])
        allowed |= ~allowed.any(axis=1, keepdims=True) & free
        return allowed
