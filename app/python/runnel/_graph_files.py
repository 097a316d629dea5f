"""Graphs from files and DataFrames, by the rules of the command line."""

import csv
import os
import re
import unicodedata
from collections.abc import Hashable, Iterable
from typing import Any, Literal, get_args

from runnel import _native
from runnel._errors import Error
from runnel._graph import Graph, graph_from_file
from runnel._options import context_options, input_path, one_of, whole_number

_Format = Literal[
    "auto",
    "edges",
    "edges-bin",
    "dense-u8",
    "mtx",
    "dimacs",
    "metis",
    "tntp",
    "graphml",
    "matrix",
    "networkx",
    "pajek",
    "gml",
    "npz",
    "prepared",
]
_Duplicates = Literal["min", "last", "sum", "error"]
_FirstLine = Literal["auto", "counts", "header", "edge"]
_Zero = Literal["auto", "edge", "none"]
_Separator = Literal["auto", "comma", "semicolon", "tab", "bar", "space"]
_Decimal = Literal["auto", "point", "comma"]
_Labels = Literal["auto", "text", "numbers"]


def _column(name: str, column: str | int | None) -> str:
    if column is None or isinstance(column, str):
        return column or ""
    return str(whole_number(name, column, 1, 2**31 - 1))


def read_graph(
    path: str | os.PathLike[str],
    *,
    format: _Format = "auto",
    directed: bool | None = None,
    weight: str | int | None = None,
    unweighted: bool = False,
    source_column: str | int | None = None,
    target_column: str | int | None = None,
    direction_column: str | int | None = None,
    duplicates: _Duplicates = "min",
    first_line: _FirstLine = "auto",
    zero: _Zero = "auto",
    labels: _Labels = "auto",
    encoding: str | None = None,
    separator: _Separator = "auto",
    decimal: _Decimal = "auto",
    skip_lines: int = 0,
    through_zones: bool = False,
    zones: Iterable[Hashable] | None = None,
    threads: int = 0,
) -> Graph:
    """Reads a graph as `runnel apsp` does. Any file may be gzipped.

    Whatever is wrong or ambiguous raises InputError, with the line and the keyword that settles
    it. A binary matrix is mapped, so its file must not be changed while the graph lives.

    Parameters
    ----------
    format
        By default it is told from the content and the extension.
    directed
        False adds the reverse of every edge, and True never removes one. By default the file's
        own word holds, and a file that does not say is directed.
    weight, source_column, target_column
        Columns, by name or by number from 1. By default they are found by their names. The
        weight may also be a formula, such as "time + 0.02*toll".
    direction_column
        The column that says which way each link runs, or "none" if no column does.
    unweighted
        Whether every edge counts 1.
    duplicates
        What counts when several edges join the same two vertices.
    first_line
        What the first line of an edge list holds.
    zero
        Whether a 0 in a matrix is an edge.
    labels
        What the ends in an edge list are. As "text", 2.0 is not 2, and NA is a vertex.
    encoding
        That of text with no byte-order mark, such as "cp1252". By default it is UTF-8.
    separator
        What stands between the cells of a table.
    decimal
        The decimal mark of a table's numbers. The other mark may then group thousands.
    skip_lines
        How many lines at the top are no part of the table.
    through_zones
        Whether paths may cross the nodes below a TNTP file's FIRST THRU NODE.
    zones
        The labels of vertices that paths may end at, but not cross.
    threads
        Host threads to use; 0 is one for each core.
    """
    if not isinstance(encoding, str | None):
        raise TypeError(f"encoding must be a name such as 'cp1252', not {encoding!r}")
    options = context_options("cpu", threads=threads)
    flags = {
        "format": one_of("format", format, get_args(_Format)),
        "direction": "auto" if directed is None else "directed" if directed else "undirected",
        "weight": _column("weight", weight),
        "unweighted": bool(unweighted),
        "source_column": _column("source_column", source_column),
        "target_column": _column("target_column", target_column),
        "duplicates": one_of("duplicates", duplicates, get_args(_Duplicates)),
        "first_line": one_of("first_line", first_line, get_args(_FirstLine)),
        "zero": one_of("zero", zero, get_args(_Zero)),
        "direction_column": _column("direction_column", direction_column),
        "labels": one_of("labels", labels, get_args(_Labels)),
        "encoding": encoding or "",
        "separator": one_of("separator", separator, get_args(_Separator)),
        "decimal": one_of("decimal", decimal, get_args(_Decimal)),
        "skip_lines": whole_number("skip_lines", skip_lines, 0, 2**31 - 1),
        "through_zones": bool(through_zones),
    }
    native = _native.read_graph(options, os.fsencode(input_path(path)), flags)
    return graph_from_file(native)._with_zones(zones)


def graph_from_table(table: Any, options: dict[str, Any]) -> Graph:
    """The table goes through the reader of edge lists, by way of a file in memory."""
    if not hasattr(table, "to_csv"):
        raise TypeError(f"expected a pandas DataFrame, not {type(table).__name__}")
    levels = [name for name in table.index.names if name is not None and name not in table]
    table = table.reset_index(levels) if levels else table
    table = table.drop(columns="geometry", errors="ignore")
    # A column that has had a gap holds its whole numbers as floats.
    floats = table.select_dtypes("float")
    is_whole = (floats.isna() | ((floats.abs() < 2**53) & (floats == floats.round()))).all()
    table = table.astype(dict.fromkeys(floats.columns[is_whole], "Int64"))
    zones = options.pop("zones", None)
    options.setdefault("labels", "text")
    with os.fdopen(os.memfd_create("table"), "w", encoding="utf-8", newline="") as file:
        text = table.to_csv(index=False, quoting=csv.QUOTE_NONNUMERIC, lineterminator="\0")
        # A row must stay on one line.
        file.write(text.translate({0: "\n", 10: " ", 13: " "}))
        file.flush()
        path = f"/proc/self/fd/{file.fileno()}"
        try:
            graph = read_graph(
                path, format="edges", first_line="header", separator="comma", **options
            )
        except Error as error:
            error.args = (
                re.sub(rf"{path}(?::(\d+))?", _place_in_table, str(error)),
                *error.args[1:],
            )
            raise

    graph._native.set_extras(graph._native.extras())  # Its lines are nobody's.
    names = [str(name).strip() for name in table.columns]
    ends = (table.iloc[:, names.index(name)] for name in graph._native.end_columns if name in names)
    labels = (label for end in ends for label in end.unique().tolist())
    own = {unicodedata.normalize("NFC", str(label)): label for label in labels}
    graph._labels = tuple(own.get(str(label), label) for label in graph.labels)
    graph._is_from_file = False
    return graph._with_zones(zones)


def _place_in_table(found: re.Match[str]) -> str:
    line = int(found[1] or 1)
    return "the table" if line == 1 else f"row {line - 2} of the table"
