"""The shape of a network and the way it is trained."""

import attrs

from protloc import param
from protloc_plugins.classifiers.residue_network.layout import Reading
from protloc_plugins.classifiers.scaling import SCALE_DOC, Scale, ScalingClassifier


@attrs.frozen
class Settings(ScalingClassifier):
    """The parameters of `residue-network` that training reads."""

    scale: Scale = param("standard", SCALE_DOC)
    first: int = param(0, "Residues read from the start.", at_least=0)
    last: int = param(0, "Residues read from the end. With both 0, all are read.", at_least=0)
    cell: int = param(4, "Residues that are pooled after the first layer.", at_least=1, at_most=16)
    channels: int = param(64, "Filters in each layer over cells.", at_least=1, at_most=1024)
    dilations: tuple[int, ...] = param(
        (1, 2, 4, 8), "One layer each: cells between its three taps.", at_least=1, at_most=1000
    )
    hidden: int = param(128, "Units before the outputs by protein.", at_least=1, at_most=4096)
    residue_channels: int = param(
        32, "Filters in each layer before the outputs by residue.", at_least=1, at_most=1024
    )
    residue_dilations: tuple[int, ...] = param(
        (1,), "One such layer each: residues between its three taps.", at_least=1, at_most=1000
    )
    members: int = param(1, "Networks whose logits are averaged.", at_least=1, at_most=100)
    epochs: int = param(22, "Passes over the training proteins.", at_least=1)
    batch: int = param(64, "Proteins in one step.", at_least=2, at_most=4096)
    learning_rate: float = param(0.006, "The peak of the schedule.", above=0)
    decay: float = param(0.1, "The decay of the weights, times the rate.", at_least=0, at_most=10)
    dropout: float = param(0.3, "Before and after the hidden layer.", at_least=0, at_most=0.9)
    channel_dropout: float = param(
        0.0, "The share of channels that each layer leaves unchanged.", at_least=0, at_most=0.9
    )
    mutation: float = param(
        0.18, "The share of residues substituted at random in each pass.", at_least=0, at_most=1
    )
    hiding: float = param(
        0.25, "How often the organism is hidden or widened.", at_least=0, at_most=1
    )
    crop: int | None = param(
        None, "Train on a random stretch this long. Only for outputs by residue.", at_least=16
    )
    output_weights: dict[str, float] = param(
        attrs.Factory(dict), "The loss of each further output against the first.", at_least=0
    )
    class_weights: dict[str, float] = param(
        attrs.Factory(dict), "The loss of each class named, in any output; else 1.", at_least=0
    )
    sites: tuple[str, ...] = param(
        (), "Classes that mark one residue of a protein, which must outscore all its others."
    )
    weak_output: bool = param(
        False, "Rows of weight below 1 get a correction of their own, as their labels are biased."
    )
    teacher_weight: float = param(5.0, "The teacher's loss against the labels'.", at_least=0)

    @property
    def reading(self) -> Reading:
        return Reading(self.first, self.last, self.cell)
