import shutil

import attrs
import numpy as np
import pytest

import protloc
from protloc import Context, Features, Labels, Training
from protloc_plugins.classifiers.residue_network import ResidueNetwork
from protloc_plugins.classifiers.residue_network.course import Course
from protloc_plugins.classifiers.residue_network.layout import Reading, Stretches
from protloc_plugins.classifiers.residue_network.teaching import Recitals, cell_means
from tiny_esm import write_checkpoint

torch = pytest.importorskip("torch")
SMALL = {"first": 24, "last": 8, "channels": 16, "dilations": (1,)}


def bare(proteins):
    return Features(np.empty((len(proteins), 0)), (), proteins=proteins)


def fit(training, **settings):
    network = ResidueNetwork(**SMALL | settings)
    fitted = network.fit(bare(training.proteins), training, Context())
    return lambda proteins: fitted.score(bare(proteins), Context())


def two_classes(count):
    return Labels.from_codes("ab", np.arange(count) % 2)


@pytest.mark.parametrize(
    ("first", "last", "traits", "expected"),
    [
        (0, 0, {}, "....ACDEFG......"),
        (0, 0, {"missing_start": True}, "XXXXACDEFG......"),
        (2, 1, {}, "....ACG....."),
        (3, 0, {}, "....ACDXXXXX"),
        (0, 3, {}, "XXXXEFG....."),
    ],
)
def test_only_a_true_end_is_marked(first, last, traits, expected):
    stretches = Stretches.of(protloc.read(["ACDEFG"]).with_traits(**traits))
    codes = Reading(first, last, 4).lay_out(stretches).codes
    assert "".join((protloc.ALPHABET + "X.")[code] for code in codes) == expected


def test_a_cell_is_the_mean_of_the_states_that_reach_it():
    states = np.arange(1.0, 7.0)[:, None]
    assert cell_means(Reading(8, 4, 4), states)[:, 0].tolist() == [2.5, 5.5, 0]


def test_the_teacher_speaks_only_of_the_ends_that_it_read():
    values = np.arange(6.0).reshape(2, 3, 1)
    recitals = Recitals(Reading(4, 2, 2), values, np.array([False, True]))
    positions = np.array([0, 3, 4, 7, 8, 9, -1, 0])
    chosen, said = recitals.at(np.r_[[1] * 7, 0], positions, np.full(8, 10))
    assert positions[chosen].tolist() == [0, 3, 8, 9]
    assert said.ravel().tolist() == [3, 4, 5, 5]


def test_a_row_of_a_quarter_weight_is_in_a_quarter_of_the_passes():
    course = Course(None, None, np.array([1, 1, 0.25, 0]), ())
    passes = course.passes(ResidueNetwork(epochs=20), np.random.default_rng(0))
    rows = np.concatenate([rows for batches in passes for rows in batches])
    assert np.bincount(rows, minlength=4).tolist() == [20, 20, 5, 0]


@pytest.mark.parametrize("cell", [1, 3])
def test_numpy_gives_the_logits_that_torch_does(labelled, cell):
    from protloc_plugins.classifiers.residue_network.trainee import Trainee

    proteins = protloc.Proteins.concatenate([labelled.proteins[:6], protloc.read(["MKXL"])])
    plan = ResidueNetwork(cell=cell, channels=8, dilations=(1, 3, 20), residue_dilations=(1, 2))
    torch.manual_seed(0)
    trainee = Trainee(plan, 2, (3, 4, 0))
    for weights in trainee.parameters():
        weights.data.add_(0.1 * torch.randn_like(weights))
    layout = plan.reading.lay_out(Stretches.of(proteins.with_traits(organism="plant")))
    given = layout, (features := torch.randn(7, 2)), torch.zeros(7), lambda shape, share: 1
    with torch.no_grad():
        for _ in range(20):  # moves the running means and variances off 0 and 1
            trainee(*given)
        expected = trainee.eval()(*given)[:2]
    for found, wanted in zip(trainee.export()(layout, features.numpy()), expected, strict=True):
        np.testing.assert_allclose(found, wanted, atol=0.01 * wanted.std())


def test_the_gathered_gradient_is_the_true_one():
    from protloc_plugins.classifiers.residue_network.trainee import Convolutions

    layers = Convolutions(3, (1, 2), 0).double()
    x = torch.randn(9, 3, dtype=torch.double, generator=torch.Generator().manual_seed(0))

    def run(x, weights):
        given = {"layers.0.weight": weights}
        return torch.func.functional_call(layers, given, (x, np.array([4, 5]), None))

    assert torch.autograd.gradcheck(run, (x.requires_grad_(), layers.layers[0].weight))


def test_one_fit_learns_the_c_terminus_and_a_label_by_residue(labelled):
    tails = ["SKL", "LKS"] * 150
    bodies = [body[:50] for body in labelled.proteins.sequences()]
    proteins = protloc.read([body + tail for body, tail in zip(bodies, tails, strict=True)])
    after_lysine = np.roll(proteins.codes == protloc.ALPHABET.index("K"), 1).astype(np.int8)
    outputs = {"after": Labels.from_residues("ny", after_lysine, proteins)}
    training = Training.of(proteins, two_classes(300), outputs=outputs)
    score = fit(training[:200], mutation=0.0, batch=16, epochs=10)
    found = score(proteins[200:])
    assert np.mean(found.values.argmax(axis=1) == np.arange(100) % 2) > 0.95
    read = np.r_[:24, -7:0]
    for residues, start in zip(found.outputs["after"].residues, proteins.starts[200:], strict=True):
        truth = after_lysine[start : start + len(residues)]
        assert residues[read].argmax(axis=1).tolist() == truth[read].tolist()
        assert not residues[24:-8].any()

    alone = score(proteins[207])
    np.testing.assert_allclose(alone.values[0], found.values[7], atol=1e-4)
    np.testing.assert_allclose(
        alone.outputs["after"].residues[0], found.outputs["after"].residues[7], atol=1e-4
    )


def test_a_site_is_learned_although_its_class_weighs_nothing(labelled):
    bodies = [body.replace("W", "A") for body in labelled.proteins.sequences()]
    places = np.arange(300) % 20
    proteins = protloc.read([b[:n] + "W" + b[n:23] for b, n in zip(bodies, places, strict=True)])
    marked = (proteins.codes == protloc.ALPHABET.index("W")).astype(np.int8)
    outputs = {"site": Labels.from_residues("ny", marked, proteins)}
    training = Training.of(proteins, two_classes(300), outputs=outputs)

    def right(**settings):
        score = fit(training[:200], class_weights={"n": 0, "y": 0}, epochs=10, **settings)
        logits = score(proteins[200:]).outputs["site"].residues
        return np.mean([np.diff(one).argmax() for one in logits] == places[200:])

    assert right(sites=["y"]) > 0.9 > 0.5 > right()


def test_it_uses_the_organism_and_does_without(labelled):
    proteins = labelled.proteins[[0] * 100]
    training = Training.of(proteins.with_traits(organism=["plant", "fungi"] * 50), two_classes(100))
    score = fit(training, probabilities=True, batch=20, epochs=30, dropout=0.0)
    found = score(proteins[:3].with_traits(organism=["plant", "fungi", ""])).values[:, 0]
    np.testing.assert_allclose(found, [1, 0, 0.5], atol=0.25)


def test_a_stopped_fit_resumes_and_a_finished_one_is_reused(labelled, monkeypatch, tmp_path):
    from protloc_plugins.classifiers.residue_network import training as module

    training, steps = Training.of(labelled.proteins[:20], two_classes(20)), []
    expected = fit(training, epochs=5)(training.proteins).values
    step = module.School.step

    def counted(*arguments):
        steps.append(1)
        if len(steps) == 4:
            raise KeyboardInterrupt
        step(*arguments)

    monkeypatch.setenv("PROTLOC_CACHE", str(tmp_path))
    monkeypatch.setattr(module, "CHECKPOINT_SECONDS", 0)
    monkeypatch.setattr(module.School, "step", counted)
    with pytest.raises(KeyboardInterrupt):
        fit(training, epochs=5)
    for _ in range(2):
        np.testing.assert_array_equal(fit(training, epochs=5)(training.proteins).values, expected)
        assert len(steps) == 6
    fit(attrs.evolve(training, weights=np.linspace(0.9, 1, 20)), epochs=5)
    assert len(steps) == 11


def test_a_teacher_changes_the_network_and_is_not_needed_to_predict(labelled, tmp_path):
    write_checkpoint(folder := tmp_path / "teacher")
    data, plain = labelled[::5], {"use": "residue-network", "channels": 8, "epochs": 3}
    taught = {**plain, "teacher": {"use": "esm2", "checkpoint": str(folder)}}
    protloc.train({"classifier": taught}, data).save(path := tmp_path / "taught.protloc")
    without = protloc.train({"classifier": {**taught, "teacher_weight": 0}}, data)
    shutil.rmtree(folder)
    assert not np.allclose(
        *(m.predict(data.proteins).scores for m in (protloc.load(path), without))
    )
