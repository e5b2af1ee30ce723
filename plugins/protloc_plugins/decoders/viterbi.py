"""The likeliest segments that a grammar allows."""

import tomllib
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import attrs
import numpy as np

from protloc import Context, Decoder, Floats, Proteins, Scores, Span, UserError, create, param
from protloc.toolbox import read_text, suggest
from protloc_plugins.decoders.grammar import ANY_CLASS, Choice, State, check_grammar, traits_read
from protloc_plugins.decoders.lattice import best_path, posteriors
from protloc_plugins.kernels.probabilities import softmax

_FLOOR = np.float32(1e-12)  # so that no score, however sure, leaves a protein without a path


@attrs.frozen
class Viterbi(Decoder):
    """The likeliest path through a grammar of states, each with a least and a most length.

    A path scores the log probabilities of its residues, divided by `temperature`, less the costs
    of its segments. Neighbours that give one class make one span. A span's probability is the mean,
    over its residues, of the share of all paths that give its class there (forward-backward).
    A protein for which no path exists, such as one that is too short, has no spans.
    """

    grammar: dict[str, State] | Path | None = param(
        None,
        "A table for each state, or a TOML file of them, whose content the model keeps. "
        "Without one, the classes may come in any order.",
    )
    temperature: float = param(
        1.0, "About how many neighbouring residues repeat one piece of evidence.", at_least=0.01
    )

    def __attrs_post_init__(self) -> None:
        if isinstance(self.grammar, Path):
            try:
                states = create("viterbi", grammar=tomllib.loads(read_text(self.grammar))).grammar
            except (tomllib.TOMLDecodeError, UserError) as error:
                raise UserError(f"The 'grammar' {self.grammar}: {error}") from None
            object.__setattr__(self, "grammar", states)
        elif self.grammar is not None:
            check_grammar(self.grammar)

    @property
    def traits(self) -> tuple[str, ...]:
        """The traits and earlier outputs that it heeds."""
        return traits_read(self.grammar) if isinstance(self.grammar, dict) else ()

    def states(self, classes: Sequence[str]) -> dict[str, State]:
        if isinstance(self.grammar, dict):
            return self.grammar
        others = {name: tuple(one for one in classes if one != name) for name in classes}
        return {name: State(next=others[name], first=True, last=True) for name in classes}

    def check(self, classes: Sequence[str]) -> None:
        for name, state in self.states(classes).items():
            for named in filter(None, (*state.emitted(name), state.reported(name))):
                if named not in classes and (named != ANY_CLASS or named == state.span):
                    raise UserError(
                        f"The grammar's state '{name}' needs the class '{named}', which no residue "
                        f"is labelled with. {suggest(named, classes)}"
                    )

    def decode(
        self, proteins: Proteins, scores: Scores, classes: Sequence[str], context: Context
    ) -> Scores:
        assert scores.residues is not None
        states = self.states(classes)
        columns = {name: proteins.trait(name).tolist() for name in self.traits}
        values = np.zeros((len(proteins), len(classes)))
        values[~scores.answered] = np.nan
        spans = np.empty(len(proteins), dtype=object)
        spans.fill(())
        choices: dict[tuple[Any, ...], Choice] = {}
        for row in np.flatnonzero(scores.answered).tolist():
            traits = {name: column[row] for name, column in columns.items()}
            key = tuple(map(_without_places, traits.values()))
            if key not in choices:
                choices[key] = Choice.of(states, classes, proteins[row])
            residues = scores.residues[row]
            if len(residues) and choices[key].kinds.max(initial=-1) >= 0:
                shares = residues if scores.probabilities else softmax(residues)
                spans[row], values[row] = self._spans(shares, choices[key], traits, classes)
        return attrs.evolve(scores, values=values, probabilities=True, spans=spans)

    def _spans(
        self, shares: Floats, choice: Choice, traits: Mapping[str, Any], classes: Sequence[str]
    ) -> tuple[tuple[Span, ...], Floats]:
        weights = np.log(shares.astype(np.float32, copy=False) @ choice.emissions + _FLOOR)
        weights /= self.temperature
        given = weights, choice.allowed(len(shares), traits), choice.lattice
        path = best_path(*given)
        if not len(path):
            return (), np.zeros(len(classes))
        by_residue, anywhere = posteriors(*given, choice.kinds, len(classes))
        runs: list[list[int]] = []
        for start, stop, state in path.tolist():
            if runs and runs[-1][2] == choice.kinds[state]:
                runs[-1][1] = stop
            else:
                runs.append([start, stop, choice.kinds[state]])
        spans = tuple(
            Span(classes[kind], start + 1, stop, float(by_residue[start:stop, kind].mean()))
            for start, stop, kind in runs
            if kind >= 0
        )
        return spans, anywhere


def _without_places(trait: Any) -> Any:
    """All that decides which states are open."""
    return frozenset(span.name for span in trait) if isinstance(trait, tuple) else trait
