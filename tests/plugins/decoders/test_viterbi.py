import itertools

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

import protloc
from protloc import Context, Scores, Span, UserError
from protloc.data.columns import objects

CLASSES = ("a", "b", "c")
MEMBRANE = {
    "a": {"first": True, "last": True, "next": ["b"]},
    "b": {"least": 3, "most": 5, "next": ["a"]},
}


def decode(shares, traits=None, probabilities=True, **parameters):
    """The spans of one protein, and the probability that it has each class."""
    proteins = protloc.read(["A" * len(shares)])
    proteins = proteins.with_traits(**{k: objects([v]) for k, v in (traits or {}).items()})
    scores = Scores.by_residue(np.array(shares), proteins.lengths, probabilities)
    result = protloc.create("viterbi", **parameters).decode(proteins, scores, CLASSES, Context())
    return result.spans[0], result.values[0]


def leaning(letters):
    return [[0.8 if name == letter else 0.1 for name in CLASSES] for letter in letters]


def spelled(spans, length):
    letters = ["."] * length
    for span in spans:
        letters[span.start - 1 : span.end] = span.name * (span.end - span.start + 1)
    return "".join(letters)


def every_path(grammar, length, after=None):
    """Each list of (state, length) that the grammar allows."""
    for name, state in grammar.items():
        if name in grammar[after]["next"] if after else state["first"]:
            for size in range(state["least"], min(state["most"] or length, length) + 1):
                if size == length and state["last"]:
                    yield [(name, size)]
                for rest in every_path(grammar, length - size, name):
                    yield [(name, size), *rest]


@st.composite
def grammars(draw):
    names, grammar = "wxyz"[: draw(st.integers(1, 4))], {}
    for place, name in enumerate(names):
        least = draw(st.integers(1, 3))
        grammar[name] = {
            "emits": draw(st.sampled_from(CLASSES)),
            "least": least,
            "most": draw(st.none() | st.integers(least, least + 3)),
            # The chain through all states makes every such grammar a valid one.
            "next": sorted(
                {*draw(st.sets(st.sampled_from(names), max_size=2)), *names[place + 1 :][:1]}
            ),
            "first": place == 0 or draw(st.booleans()),
            "last": name == names[-1] or draw(st.booleans()),
            "cost": draw(st.sampled_from([0, 0.7, -0.3])),
        }
    return grammar


def random_shares(seed, length):
    return np.random.default_rng(seed).dirichlet([0.7] * 3, length) * 0.97 + 0.01


@settings(max_examples=150, deadline=None)
@given(grammars(), st.integers(1, 8), st.integers(0, 99), st.sampled_from([1, 3]))
def test_spans_and_probabilities_equal_brute_force(grammar, length, seed, temperature):
    shares, weights = random_shares(seed, length), {}
    best = {}
    for path in every_path(grammar, length):
        letters = "".join(grammar[name]["emits"] * size for name, size in path)
        emitted = shares[range(length), [*map(CLASSES.index, letters)]].prod() ** (1 / temperature)
        weight = emitted * np.exp(-sum(grammar[name]["cost"] for name, _ in path))
        weights[letters] = weights.get(letters, 0) + weight
        best[letters] = max(best.get(letters, 0), weight)
    spans, anywhere = decode(shares, grammar=grammar, temperature=temperature)
    if not weights:
        assert spans == () and not anywhere.any()
        return
    assert best[spelled(spans, length)] == pytest.approx(max(best.values()), rel=1e-4)
    total = sum(weights.values())
    for name, found in zip(CLASSES, anywhere, strict=True):
        expected = sum(weight for letters, weight in weights.items() if name in letters) / total
        assert found == pytest.approx(expected, abs=1.1e-3)
    for span in spans:
        inside = [w * k[span.start - 1 : span.end].count(span.name) for k, w in weights.items()]
        size = span.end - span.start + 1
        assert span.probability == pytest.approx(sum(inside) / total / size, abs=1e-4)


@settings(max_examples=60, deadline=None)
@given(grammars(), st.integers(1, 400), st.integers(0, 99))
def test_spans_tile_the_protein_as_the_grammar_allows(grammar, length, seed):
    spans, _ = decode(random_shares(seed, length), grammar=grammar)
    assume(spans)
    assert [span.start for span in spans] == [1, *(span.end + 1 for span in spans[:-1])]
    assert spans[-1].end == length
    letters, ends = spelled(spans, length), {}
    for stop, (name, state) in itertools.product(range(1, length + 1), grammar.items()):
        run = stop - len(letters[:stop].rstrip(state["emits"]))
        for size in range(state["least"], min(state["most"] or run, run) + 1):
            before = ends.get(stop - size, ())
            if state["first"] if size == stop else any(name in grammar[b]["next"] for b in before):
                ends.setdefault(stop, []).append(name)
                break
    assert any(grammar[name]["last"] for name in ends[length])


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ("a", "a"),
        ("b", "a"),
        ("aabaa", "aaaaa"),
        ("aabbbbaa", "aabbbbaa"),
        ("abbbbbbbbbbba", "abbbbbabbbbba"),
    ],
)
def test_lengths_are_kept_between_least_and_most(given, expected):
    assert spelled(decode(leaning(given), grammar=MEMBRANE)[0], len(given)) == expected


def test_without_a_grammar_each_residue_gets_its_best_class_from_margins_too():
    spans, _ = decode(np.log(leaning("aacbb")) + 4, probabilities=False)
    assert spelled(spans, 5) == "aacbb"
    assert [span.probability for span in spans] == pytest.approx([0.8] * 3, abs=1e-4)


def test_a_long_protein_with_certain_and_impossible_scores_gets_sound_probabilities():
    shares = np.eye(3)[np.tile([0] * 46 + [1] * 4, 700)[:-10]]
    shares[:500] = 0, 0, 1
    spans, anywhere = decode(shares, grammar=MEMBRANE)
    helices = [span for span in spans if span.name == "b" and span.start > 500]
    assert len(helices) == 689 and min(span.probability for span in helices) > 0.999
    assert anywhere == pytest.approx([1, 1, 0], abs=1e-3)


@pytest.mark.parametrize(
    ("organism", "expected"),
    [("plant", "abbba"), ("eukaryote", "abbba"), ("", "abbba"), ("fungi", "aaaaa")],
)
def test_a_state_is_closed_by_traits_that_rule_it_out(organism, expected):
    grammar = {**MEMBRANE, "b": {**MEMBRANE["b"], "when": {"organism": ["plant"]}}}
    spans, _ = decode(leaning("abbba"), {"organism": organism}, grammar=grammar)
    assert spelled(spans, 5) == expected


@pytest.mark.parametrize(
    ("earlier", "expected"),
    [
        ("", "ccaaabbba"),
        ((), "aaaaabbba"),
        ((Span("other", 1, 6),), "aaaaabbba"),
        ((Span("sec", 1, 1),), ".aaaabbba"),
        ((Span("sec", 1, 7),), ".......aa"),
    ],
)
def test_a_tied_state_covers_the_earlier_span_and_is_free_without_that_output(earlier, expected):
    peptide = {"first": True, "least": 2, "most": 3, "next": ["a"], "covers": {"peptide": ["sec"]}}
    spans, _ = decode(
        leaning("ccaaabbba"), {"peptide": earlier}, grammar={**MEMBRANE, "c": peptide}
    )
    assert spelled(spans, 9) == expected


def test_states_that_emit_any_class_leave_the_choice_to_a_site():
    grammar = {
        "before": {"emits": "*", "span": "a", "first": True, "next": ["c"]},
        "c": {"span": "", "most": 1, "next": ["after"]},
        "after": {"emits": "*", "last": True},
    }
    assert spelled(decode(leaning("bbbcaa"), grammar=grammar)[0], 6) == "aaa..."


def test_a_state_that_emits_a_share_of_another_class_is_less_put_off_by_it():
    shares = [[0.8, 0.1, 0.1]] * 2 + [[0.05, 0.35, 0.6]] * 3 + [[0.8, 0.1, 0.1]]
    for share, expected in (0.4, "aabbba"), (0.6, "aaaaaa"):
        grammar = {**MEMBRANE, "a": {**MEMBRANE["a"], "emits": {"a": 1, "c": share}}}
        assert spelled(decode(shares, grammar=grammar)[0], 6) == expected


def test_no_segment_reaches_across_a_tied_span():
    grammar = {**MEMBRANE, "gap": {"emits": [], "next": ["a"], "covers": {"earlier": ["x"]}}}
    grammar["a"] = {**MEMBRANE["a"], "next": ["b", "gap"]}
    spans, _ = decode(leaning("abbbbabbba"), {"earlier": (Span("x", 3, 3),)}, grammar=grammar)
    assert spelled(spans, 10) == "aa.aaabbba"


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"a": {"first": True, "next": ["b"]}}, "No path satisfies the 'grammar'"),
        ({"b": {"least": 6, "most": 5, "next": ["a"]}}, "least length, 6, is above its most, 5"),
        ({"b": {}}, "'b': it leads to none with last"),
        ({"c": {"last": True}}, "'c': it follows from none with first"),
        ({"b": {"next": ["aa"]}}, "followed by 'aa', which is no state"),
        ({"b": {"next": ["a"], "emits": []}}, "needs a class in 'emits'"),
        ({"b": {"next": ["a"], "longest": 3}}, "Unknown key 'longest'"),
        ({"b": {"next": ["a"], "emits": ["d"]}}, "needs the class 'd'"),
    ],
)
def test_a_faulty_grammar_is_refused_with_its_cause(change, message):
    with pytest.raises(UserError, match=message):
        protloc.create("viterbi", grammar={**MEMBRANE, **change}).check(CLASSES)


def test_a_grammar_file_is_read_once_and_named_in_its_mistakes(tmp_path):
    path = tmp_path / "grammar.toml"
    path.write_text('[a]\nfirst=true\nlast=true\nnext=["b"]\n[b]\nleast=3\nmost=5\nnext=["a"]\n')
    assert protloc.create("viterbi", grammar=path) == protloc.create("viterbi", grammar=MEMBRANE)
    for text in "[a", "a = 3", "[a]\nfirst = true":
        path.write_text(text)
        with pytest.raises(UserError, match=r"grammar\.toml"):
            protloc.create("viterbi", grammar=path)
