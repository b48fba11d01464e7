"""New images from real ones. One that is shifted a little still shows the same thing."""

import numpy as np

from dnm2hw.sample.columns import NumberColumn
from dnm2hw.sample.image import ABSENT
from dnm2hw.sample.rows import Sample

DIRECTIONS = (0, 1), (1, 0), (0, -1), (-1, 0)  # down and to the right
_FINE_SIDE = 24  # pixels; an image with fewer moves by a part of one


def shifted(sample: Sample, pixels: np.ndarray, direction: tuple[int, int]) -> list[np.ndarray]:
    """Each column's values once the sample's images have moved. `pixels` is from `pixel_places`, and edges repeat."""
    (height, width), (down, right) = pixels.shape, direction
    origins = np.pad(pixels, 1, "edge")[1 - down : 1 - down + height, 1 - right : 1 - right + width]
    distance = min(1.0, (height if down else width) / _FINE_SIDE)
    values = [sample.values(place) for place in range(len(sample.columns))]
    moved = list(values)
    for place, origin in zip(pixels.ravel(), origins.ravel(), strict=True):
        if ABSENT not in (place, origin):
            column = sample.columns[place]
            assert isinstance(column, NumberColumn)
            moved[place] = column.nearest((1 - distance) * values[place] + distance * values[origin])
    return moved
