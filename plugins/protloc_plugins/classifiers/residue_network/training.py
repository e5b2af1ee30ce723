"""Training one network with PyTorch, in a way that a stopped run can take up again."""

import io
import threading
import time
from typing import Any

import attrs
import numpy as np
import torch
from torch.nn import functional

from protloc import Context, Ints, UserError
from protloc.toolbox import fingerprint
from protloc_plugins.classifiers.residue_network.course import Course, Lesson
from protloc_plugins.classifiers.residue_network.layout import Layout, numbered
from protloc_plugins.classifiers.residue_network.network import Member
from protloc_plugins.classifiers.residue_network.settings import Settings
from protloc_plugins.classifiers.residue_network.trainee import Trainee
from protloc_plugins.disk_cache import DiskCache

CHECKPOINT_SECONDS = 20.0
"""The least time between checkpoints. A fit that is over sooner leaves none."""

_FORMAT = 2
"""Raise this when the same settings would now train another network."""

_seeding = threading.Lock()  # layers take their first weights from the process's one generator


def train(plan: Settings, course: Course, number: int, context: Context) -> Member:
    """The member `number`. Each pass has random numbers of its own, so resuming changes nothing."""
    name = "residue-network", str(number)
    school = School(plan, course, int(context.random(*name).integers(2**62)))
    disk = DiskCache.open("networks", context)
    key = fingerprint(_FORMAT, attrs.evolve(plan, members=1), course, number, context.seed)
    done = school.restore(kept) if (kept := disk.read(key)) else 0
    passes = course.passes(plan, context.random(*name, "order"))
    checkpoints = [time.monotonic()]

    def run(epoch: int, context: Context) -> None:
        batches, random = next(passes), context.random(*name, str(epoch))
        if epoch < done:
            return
        for step, rows in enumerate(batches):
            school.step(rows, (epoch + (step + 0.5) / len(batches)) / plan.epochs, random)
        final = epoch + 1 == plan.epochs and (done or len(checkpoints) > 1)
        if final or time.monotonic() - checkpoints[-1] >= CHECKPOINT_SECONDS:
            disk.write(key, school.checkpoint(epoch + 1))
            checkpoints.append(time.monotonic())

    attrs.evolve(context, jobs=1, cluster=None).map(run, range(plan.epochs), "Training the network")
    member: Member = school.trainee.export()
    return member


class School:
    """A network in training, with its optimiser."""

    def __init__(self, plan: Settings, course: Course, seed: int) -> None:
        torch.set_num_threads(1)
        self.plan, self.course = plan, course
        self.device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
        self.halved = _has_bfloat16(self.device)
        with _seeding, torch.random.fork_rng(devices=[]):
            torch.default_generator.manual_seed(seed)
            self.trainee = Trainee(plan, course.features.shape[1], course.widths).to(self.device)
        weights = self.trainee.parameters()
        self.optimiser = torch.optim.AdamW(weights, weight_decay=plan.decay, fused=True)

    def checkpoint(self, passes: int) -> bytes:
        moments = self.optimiser.state_dict() if passes < self.plan.epochs else None
        torch.save((passes, self.trainee.state_dict(), moments), file := io.BytesIO())
        return file.getvalue()

    def restore(self, checkpoint: bytes) -> int:
        """Go back to a checkpoint, and say after how many passes it was made."""
        file = io.BytesIO(checkpoint)
        passes, weights, moments = torch.load(file, self.device, weights_only=True)
        self.trainee.load_state_dict(weights)
        if moments:
            self.optimiser.load_state_dict(moments)
        return int(passes)

    def step(self, rows: Ints, progress: float, random: np.random.Generator) -> None:
        plan, course = self.plan, self.course

        def drop(shape: tuple[int, ...], share: float) -> Any:
            kept = random.random(shape, dtype=np.float32) >= share
            return self._tensor(kept / np.float32(1 - share))

        layout = course.vary(rows, plan, random)
        features = self._tensor(course.features[rows])
        weak = self._tensor(plan.weak_output & (course.weights[rows] < 1))
        with torch.autocast(self.device.type, torch.bfloat16, self.halved):
            outputs = self.trainee(layout, features, weak, drop)
        loss = self._loss(rows, layout, *outputs)
        if not loss.isfinite():
            raise UserError("Training residue-network diverged. Lower its 'learning_rate'.")
        self.trainee.zero_grad()
        loss.backward()
        self.optimiser.param_groups[0]["lr"] = plan.learning_rate * _schedule(progress)
        self.optimiser.step()
        self.trainee.norm.weight.data.clamp_(min=1e-4)

    def _loss(self, rows: Ints, layout: Layout, proteins: Any, residues: Any, recital: Any) -> Any:
        loss, rest = 0, {False: proteins, True: residues}
        for lesson in self.course.lessons:
            width, logits = len(lesson.class_weights), rest[lesson.by_residue]
            rest[lesson.by_residue] = logits[:, width:]
            loss += self._lesson_loss(lesson, logits[:, :width], rows, layout)
        if self.course.recitals is not None:
            owners = self.course.stretches[owner := np.repeat(rows, layout.counts[:-1])]
            middles = layout.places[self.plan.cell // 2 :: self.plan.cell][: len(owner)]
            cells, wanted = self.course.recitals.at(
                owner, middles - owners.starts, owners.ends - owners.starts
            )
            errors = recital[self._tensor(cells)] - self._tensor(wanted).float()
            loss += self.plan.teacher_weight * errors.square().sum() / max(wanted.size, 1)
        return loss

    def _lesson_loss(self, lesson: Lesson, logits: Any, rows: Ints, layout: Layout) -> Any:
        weights = self._tensor(lesson.class_weights)
        if lesson.by_residue:
            known = np.repeat(np.append(lesson.known[rows], False), layout.counts * self.plan.cell)
            truth = np.where(known & (layout.places >= 0), lesson.truth[layout.places], -1)
            classes = self._tensor(truth).long()
            total = functional.cross_entropy(
                logits, classes, weights, ignore_index=-1, reduction="sum"
            )
            loss = total / max((truth >= 0).sum(), 1)
            if len(at := np.flatnonzero(np.isin(truth, lesson.sites))):
                owner = numbered(layout.counts * self.plan.cell)[0]
                rivals = self._tensor((owner[at, None] == owner) & (truth >= 0))
                scores = logits.log_softmax(1).T[classes[at]].where(rivals, -1e4)
                chosen = functional.cross_entropy(scores, self._tensor(at), reduction="sum")
                loss += chosen / len(rows)
            return loss
        targets, asked = self._tensor(lesson.truth[rows]).float(), self._tensor(lesson.known[rows])
        if lesson.multilabel:
            losses = functional.binary_cross_entropy_with_logits(logits, targets, reduction="none")
        else:
            losses = -targets * logits.log_softmax(1)
        return (losses @ weights * asked).mean()

    def _tensor(self, array: Any) -> Any:
        return torch.from_numpy(array).to(self.device)


def _schedule(progress: float) -> float:
    """The share of the peak rate: up in a straight line, and down in another."""
    return min(progress / 0.05, (1 - progress) / 0.8, 1)


def _has_bfloat16(device: Any) -> bool:
    """Without instructions of its own, bfloat16 is slower than float32."""
    if device.type == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    return bool(torch.cpu._is_avx512_bf16_supported())
