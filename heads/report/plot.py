"""Plot layout in pixels. The `render_plot` macro in `parts.html` draws the result as SVG."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

# The size of the SVG, and the edges of the plotting area within it, in pixels.
_WIDTH = 520
_HEIGHT = 330
_LEFT = 66
_RIGHT = _WIDTH - 20
_TOP = 14
_BOTTOM = _HEIGHT - 44

_LABEL_WIDTH_PIXELS = 20
_LABEL_HEIGHT_PIXELS = 12
_MAX_POINTS_PER_LINE = 300


@dataclass(frozen=True)
class Line:
    """A polyline in data coordinates."""

    x: Sequence[float] | np.ndarray
    y: Sequence[float] | np.ndarray
    style: str  # A CSS class.
    name: str = ""  # The legend entry, if any.


@dataclass(frozen=True)
class Dot:
    """A marker with a vertical error bar, in data coordinates."""

    x: float
    y: float
    interval: tuple[float, float]  # The ends of the error bar.
    style: str  # A CSS class.
    label: str  # The text above the error bar.
    title: str  # The tooltip.


@dataclass(frozen=True)
class AxisOptions:
    """The title and the options of an axis."""

    title: str
    percent: bool = False  # Whether fractions are shown as percentages.
    from_zero: bool = True  # Whether the axis includes zero. It applies only to the x axis.


class Axis:
    """A linear map from data coordinates to pixels, with ticks at round numbers.

    The ticks enclose `values`. The first tick maps to `start_pixel`, and the last to `end_pixel`.
    """

    def __init__(
        self, options: AxisOptions, values: Sequence[float], start_pixel: int, end_pixel: int
    ) -> None:
        low = min(values)
        high = max(values)
        if high - low <= 1e-3 * (1 if options.percent else abs(high) / 1000):  # Widen a degenerate range.
            if options.percent:
                low = max(0, low - 0.05)
                high = max(high, 0.05)
            else:
                low -= 0.05
                high += 0.05
        # The smallest step of 1, 2 or 5 times a power of ten that covers the range in six steps.
        power = 10 ** math.floor(math.log10((high - low) / 6))
        step = next(power * factor for factor in (1, 2, 5, 10) if power * factor * 6.001 >= high - low)
        ticks = step * np.arange(math.floor(low / step + 1e-6), math.ceil(high / step - 1e-6) + 1)
        self.title = options.title
        self._data_range = ticks[[0, -1]]
        self._pixel_range = (start_pixel, end_pixel)
        self.ticks = [(self(tick), f"{100 * tick:g}%" if options.percent else f"{tick:g}") for tick in ticks]

    def __call__(self, value: float) -> float:
        """Return the pixel coordinate of `value`."""
        return round(float(np.interp(value, self._data_range, self._pixel_range)), 1)


class Plot:
    """The axes, lines and markers of one plot.

    Args:
        x_options: The title and options of the x axis.
        y_options: The title and options of the y axis.
        lines: The lines to draw.
        dots: The markers, in drawing order.
        adjacent_dots: The markers of an adjacent plot. They are not drawn, but the axes cover them too.
    """

    def __init__(
        self,
        x_options: AxisOptions,
        y_options: AxisOptions,
        lines: Sequence[Line],
        dots: Sequence[Dot] = (),
        adjacent_dots: Sequence[Dot] = (),
    ) -> None:
        all_dots = [*dots, *adjacent_dots]
        x_values: list[float] = [0] if x_options.from_zero else []
        x_values += [float(x) for line in lines for x in line.x]
        x_values += [dot.x for dot in all_dots]
        y_values = [float(y) for line in lines for y in line.y]
        y_values += [y for dot in all_dots for y in dot.interval]
        self.x = Axis(x_options, x_values, _LEFT, _RIGHT)
        self.y = Axis(y_options, y_values, _BOTTOM, _TOP)
        self.lines = lines
        self.dots = dots
        self.width = _WIDTH
        self.height = _HEIGHT
        self.box = (_LEFT, _RIGHT, _TOP, _BOTTOM)
        self._labelled_dots = [dot for dot in dots if dot.label]

    def get_visible_label(self, dot: Dot) -> str:
        """Return the label of `dot`, or "" if it would overlap the label of a marker that is drawn later."""
        if not dot.label:
            return ""
        later_dots = self._labelled_dots[self._labelled_dots.index(dot) + 1 :]
        return "" if any(self._has_label_overlap(dot, other) for other in later_dots) else dot.label

    def _has_label_overlap(self, first: Dot, second: Dot) -> bool:
        x_distance = abs(self.x(first.x) - self.x(second.x))
        y_distance = abs(self.y(first.interval[1]) - self.y(second.interval[1]))
        return x_distance < _LABEL_WIDTH_PIXELS and y_distance < _LABEL_HEIGHT_PIXELS

    def format_points(self, line: Line) -> str:
        """Return the SVG `points` attribute of `line`. A long line is subsampled."""
        point_count = min(len(line.x), _MAX_POINTS_PER_LINE)
        indices = np.linspace(0, len(line.x) - 1, point_count).round().astype(int)
        return " ".join(f"{self.x(line.x[index])},{self.y(line.y[index])}" for index in indices)
