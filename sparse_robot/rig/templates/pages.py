"""The card template as a PDF at true scale."""

import io
import itertools
from typing import Any

import numpy as np
from matplotlib.backends.backend_pdf import PdfPages
from matplotlib.figure import Figure

from sparse_robot.arrays import Array
from sparse_robot.rig.templates import card
from sparse_robot.rig.templates.surface import FLOOR_THICKNESS_MM, rectangle
from sparse_robot.sim.scene import Scene

_PAGE_MM = np.array([210, 279.4])  # as wide as A4 and as tall as Letter
_TILE_MM = np.array([184, 224])
_CORNER_MM = np.array([13, 27])  # of the tile, on the page
_BLEED_MM = 4
_GAP_MM = 2
_STYLES: dict[str, dict[str, Any]] = {
    "cut": {"color": "black", "linewidth": 0.8},
    "fold": {"color": "black", "linewidth": 0.8, "dashes": (6, 3)},
    "guide": {"color": "0.45", "linewidth": 0.4},
    "dot": {"color": "black", "marker": "o", "markersize": 6},
    "frame": {"color": "0.45", "linewidth": 0.5, "linestyle": ":"},
}
_KEY = "Black: cut. Dashed: score and fold. Grey: guide. To join pages, trim one's dotted edge and match the crosses."

Sheet = list[tuple[card.Piece, Array]]  # each piece, and how far it is moved


def pdf(scene: Scene, title: str) -> bytes:
    sections = {
        "Floor. Cut from matt paper, and glue into the card tray or the printed one.": [card.floor(scene)],
        f"Board. With card and floor on it, it must be {FLOOR_THICKNESS_MM} mm thick.": [card.board(scene)],
        "Tray. Cut from card, glue its floor to the board, and fold the walls up.": [card.net(scene)],
        "Small pieces. Props stand under the walls. Two tabs close each corner from below.": card.small_pieces(scene),
    }
    file = io.BytesIO()
    with PdfPages(file, metadata={"Title": title, "CreationDate": None}) as document:
        for heading, pieces in sections.items():
            for sheet, (columns, rows) in _pack(pieces):
                for row, column in itertools.product(range(rows), range(columns)):
                    place = f", row {row + 1} of {rows}, column {column + 1} of {columns}" * bool(rows * columns > 1)
                    text = f"{title}, page {document.get_pagecount() + 1}{place}\n{heading}"
                    document.savefig(_page(sheet, _TILE_MM * (column, rows - 1 - row), text, bool(place)))
    return file.getvalue()


def _pack(pieces: list[card.Piece]) -> list[tuple[Sheet, Array]]:
    """Sheets, with their columns and rows of pages. Pieces share a page, in shelves, if they fit on one."""
    sheets: list[tuple[Sheet, Array]] = []
    x, y, shelf = 0.0, np.inf, 0.0
    for piece in pieces:
        low, size = piece.bounds()
        tiles = np.ceil((size := size + _GAP_MM) / _TILE_MM).astype(int)
        if len(pieces) == 1 or tiles.max() > 1:
            margin = (tiles * _TILE_MM - size + _GAP_MM) / 4  # off centre, or a seam would hide the centre line
            sheets.insert(0, ([(piece, margin - low)], tiles))
            continue
        if x + size[0] > _TILE_MM[0]:
            x, y, shelf = 0, y + shelf, 0
        if y + size[1] > _TILE_MM[1]:
            x, y, shelf = 0, 0, 0
            sheets.append(([], tiles))
        sheets[-1][0].append((piece, np.array([x, y]) - low))
        x, shelf = x + size[0], max(shelf, size[1])
    return sheets


def _page(sheet: Sheet, origin: Array, heading: str, tiled: bool) -> Figure:
    figure = Figure(figsize=tuple(_PAGE_MM / 25.4))
    page = figure.add_axes((0, 0, 1, 1), xlim=(0, _PAGE_MM[0]), ylim=(0, _PAGE_MM[1]))
    low, high = _CORNER_MM - _BLEED_MM, _CORNER_MM + _TILE_MM + _BLEED_MM
    window = figure.add_axes(
        (*low / _PAGE_MM, *(high - low) / _PAGE_MM), xlim=(low[0], high[0]), ylim=(low[1], high[1])
    )
    page.set_axis_off()
    window.set_axis_off()
    for piece, moved in sheet:
        for kind, points in piece.lines:
            window.plot(*(points + moved - origin + _CORNER_MM).T, **_STYLES[kind])
        for at, text in piece.labels:
            x, y = at + moved - origin + _CORNER_MM
            window.text(x, y, text, size=8, ha="center", va="center", clip_on=True)
    if tiled:
        page.plot(*(rectangle(0, 1, 0, 1)[[0, 1, 2, 3, 0]] * _TILE_MM + _CORNER_MM).T, **_STYLES["frame"])
        crosses = [at for at in itertools.product((0, 0.25, 0.75, 1), repeat=2) if {0, 1} & set(at)]
        page.plot(*(np.array(crosses) * _TILE_MM + _CORNER_MM).T, "x", color="black", markersize=10, mew=0.4)
    page.text(15, 260, heading, size=10)
    page.plot([15, 115], [17, 17], color="black", linewidth=0.5)
    page.vlines(range(15, 116, 10), 17, 20, color="black", linewidth=0.5)
    page.text(118, 17, "100 mm. Print at actual size, not fitted to the page.", size=8)
    page.text(15, 11, _KEY, size=8)
    return figure
