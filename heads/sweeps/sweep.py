"""The result of one search of a store, with the images and cache versions that it was computed from."""

from collections.abc import Iterable
from functools import cached_property
from html import escape

import msgspec

from featurestore.dataset.groups import Leak
from featurestore.store.directory import Store
from featurestore.store.join import read_cache_version
from heads.models.head import Head
from heads.models.primary_score import PrimaryScore
from heads.models.tasks.task import MetricValue
from heads.search.results import Combination, DroppedBackbone, SearchDiagnostics
from heads.search.settings import Settings
from heads.sweeps.predictions import LabelledPredictions

LATEST_SWEEP_NAME = "latest"


class Sweep(msgspec.Struct, frozen=True, dict=True):
    """The result of one search, as `search_heads` and `load_sweep` return it. A notebook shows its table.

    Attributes:
        combinations: Every evaluated combination, best first.
        winner: The selected combination.
        test: The score of `head` on the test split, or None if there are no test images.
        head: The winner's head, as it is exported.
        settings: The settings of the search.
        versions: By backbone, the version of the cache that was searched.
        diagnostics: Diagnostics of the search.
        valid_predictions: The winner's predictions for the held-out images, before the refit.
        test_predictions: The predictions of `head` for the test images, if there are any.
        nested_predictions: The predictions of nested cross-validation, if the test split was too small.
        distances: The median distances of the held-out and of the test images from the training images. None
            unless the validation score is significantly above the test score.
        leaks: The held-out images that were not scored, because they leak from an earlier split.
        duplicates_checked: Whether the images had been checked for duplicates.
        int8: The backbones whose features were computed in int8.
        name: The name that the sweep is saved under.
        dropped: The backbones that backbone selection rejected, with the evidence.
        untried: The backbones of a set that were not evaluated, because too few errors remained to justify
            their cost.
        refitted_in: The precision in which the export refitted the winner, or "" if it did not.
        exported: The sweep of another combination, if that was the last to be exported.
    """

    combinations: list[Combination]
    winner: Combination
    test: MetricValue | None
    head: Head
    settings: Settings
    versions: dict[str, str]
    diagnostics: SearchDiagnostics = msgspec.field(name="notes")
    valid_predictions: LabelledPredictions = msgspec.field(name="valid_answers")
    test_predictions: LabelledPredictions | None = msgspec.field(name="test_answers")
    nested_predictions: LabelledPredictions | None = msgspec.field(name="nested_answers")
    distances: tuple[float, float] | None
    leaks: list[Leak]
    duplicates_checked: bool = msgspec.field(name="copies_known")
    int8: tuple[str, ...]
    name: str = LATEST_SWEEP_NAME
    dropped: tuple[DroppedBackbone, ...] = ()
    untried: tuple[str, ...] = ()
    refitted_in: str = ""
    exported: "Sweep | None" = None

    def __repr__(self) -> str:
        formatted_scores = ", ".join(f"{source} {score}" for source, score in self.scores.items())
        return (
            f"<Sweep {self.name} of {len(self.combinations)} combinations: {self.winner.name}, "
            f"{self.scores['valid'].name}: {formatted_scores}>"
        )

    def _repr_html_(self) -> str:
        """Return the ranked table for notebooks, with the winner in bold."""

        def render_row(cells: Iterable[object], tag: str) -> str:
            return "<tr>" + "".join(f"<{tag}>{escape(str(cell))}</{tag}>" for cell in cells) + "</tr>"

        rows = [render_row(("Backbones", f"Valid {self.winner.valid.name} (95%)", "ms/image", "Head"), "th")]
        for combination in self.contenders:
            latency = "" if combination.cost_ms is None else f"{combination.cost_ms:.1f}"
            cells = (combination.name, combination.valid, latency, combination.kind)
            rows.append(render_row(cells, "th" if combination == self.winner else "td"))
        return f"<table><caption>{escape(repr(self)[1:-1])}</caption>{''.join(rows)}</table>"

    @property
    def nested(self) -> MetricValue | None:
        """The score of nested cross-validation, or None if that was not run."""
        return self.nested_predictions.score if self.nested_predictions else None

    @cached_property
    def scores(self) -> dict[str, MetricValue]:
        """The winner's scores in the optimised metric, by source: "valid", and any of "test" and "nested".

        A sweep of an early format lacks the predictions to compute them from, and gives its accuracies.
        """
        metric = self.settings.metric
        if metric == self.head.task.metrics[0] or not self.valid_predictions:
            stored = {"valid": self.winner.valid, "test": self.test, "nested": self.nested}
            return {source: score for source, score in stored.items() if score}
        return {
            source: predictions.compute_score(metric)[0]
            for source, predictions in self._predictions_by_source.items()
        }

    @property
    def primary_source(self) -> str | None:
        """The source of the score to report. None if no prediction of the winner was held out and stored."""
        for source in ("nested", "test"):
            if source in self._predictions_by_source:
                return source
        return "valid" if self.valid_predictions and not self.diagnostics.unvalidated else None

    @property
    def primary_predictions(self) -> LabelledPredictions | None:
        """The predictions from `primary_source`."""
        return self._predictions_by_source[self.primary_source] if self.primary_source else None

    @cached_property
    def primary_score(self) -> PrimaryScore | None:
        """The score to report: that of `primary_predictions` in the optimised metric, with its baseline."""
        predictions = self.primary_predictions
        return predictions.compute_primary_score(self.settings.metric) if predictions else None

    @property
    def _predictions_by_source(self) -> dict[str, LabelledPredictions]:
        stored = {
            "valid": self.valid_predictions,
            "test": self.test_predictions,
            "nested": self.nested_predictions,
        }
        return {source: predictions for source, predictions in stored.items() if predictions}

    def record_export(self, exported_sweep: "Sweep", precision: str) -> "Sweep":
        """Return this sweep, updated to record an export.

        Args:
            exported_sweep: This sweep, a refit of it, or the sweep of another combination.
            precision: The precision of any features that were recomputed for the export.
        """
        if exported_sweep.winner.backbones != self.winner.backbones:
            return msgspec.structs.replace(self, exported=exported_sweep)
        if exported_sweep.head is self.head:
            return msgspec.structs.replace(self, exported=None)
        combinations = [
            exported_sweep.winner if combination == self.winner else combination
            for combination in self.combinations
        ]
        return msgspec.structs.replace(
            exported_sweep,
            combinations=combinations,
            refitted_in=precision,
            settings=self.settings,
            versions=self.versions,
            diagnostics=self.diagnostics,
            int8=self.int8,
            name=self.name,
            dropped=self.dropped,
            untried=self.untried,
        )

    @property
    def contenders(self) -> list[Combination]:
        """The combinations that could win, best first. The rest only have heads of a disallowed kind."""
        return [
            combination
            for combination in self.combinations
            if combination == self.winner or self.settings.allows(combination.kind)
        ]

    @property
    def cheapest(self) -> Combination | None:
        """The fastest combination that is not significantly worse than the winner. None without latencies."""
        competitive = [
            combination
            for combination in self.contenders
            if combination.cost_ms is not None and not combination.measurably_worse
        ]
        return min(competitive, key=lambda combination: combination.cost_ms or 0, default=None)

    def list_changed_caches(self, store: Store, backbones: Iterable[str]) -> list[str]:
        """Return those of `backbones` whose cache in `store` no longer holds the searched features."""
        return [
            backbone
            for backbone in backbones
            if backbone in self.versions and read_cache_version(store, backbone) != self.versions[backbone]
        ]
