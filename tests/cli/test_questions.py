"""Asking `runnel apsp` for less or more than the matrix, against a plain reference."""

import csv
import struct
import subprocess
import sys
import zlib
from pathlib import Path

import numpy as np
import pytest
from program import (
    NO_PATH_INT32,
    SHARED,
    attempt,
    command_line,
    files_here,
    refusal,
    run,
    run_json,
    write,
)

METHODS = ["dense", "sparse", "dijkstra"]
PHILADELPHIA = SHARED / "data" / "graphs" / "Philadelphia_net.tntp"
SIZE, ZONES = 47, 6
SOURCES, TARGETS = [30, 2, 11, 2, 46], [11, 0, 40, 2]
CITIES = 'from,to,km\nNew York,"Paris, TX",2\n"Paris, TX",Köln,3\nKöln,=A1,4\n'


class Network:
    """A TNTP file of whole weights, with cycles of length zero, and its distances."""

    def __init__(self, negative=False):
        random = np.random.default_rng(7)
        weights = random.integers(0, 9, (SIZE, SIZE)).astype(float)
        weights[random.random((SIZE, SIZE)) > 3 / SIZE] = np.inf
        weights[[10, 11, 12], [11, 12, 10]] = 0
        np.fill_diagonal(weights, np.inf)
        if negative:
            heights = random.integers(0, 12, SIZE)
            weights += heights[:, None] - heights[None, :]
        self.weights = weights
        links = [
            f"{a + 1} {b + 1} 1 1 {weights[a, b]:g} 0 0 0 0 1 ;\n"
            for a, b in np.argwhere(weights < np.inf)
        ]
        self.path = write(
            "net.tntp",
            f"<NUMBER OF ZONES> {ZONES}\n<NUMBER OF NODES> {SIZE}\n<FIRST THRU NODE> {ZONES + 1}\n"
            f"<NUMBER OF LINKS> {len(links)}\n<END OF METADATA>\n" + "".join(links),
        )

    def distances(self, first_through=ZONES, farthest=np.inf):
        distances = self.weights.copy()
        np.fill_diagonal(distances, 0)
        for pivot in range(first_through, SIZE):
            distances = np.minimum(distances, distances[:, [pivot]] + distances[[pivot], :])
        return np.where(distances > farthest, np.inf, distances)

    def length(self, path):
        assert len(set(path)) == len(path)
        assert all(vertex >= ZONES for vertex in path[1:-1])
        return self.weights[path[:-1], path[1:]].sum()


@pytest.fixture(params=[False, True], ids=["plain", "negative"])
def network(request):
    return Network(negative=request.param)


def labels(vertices):
    return [str(vertex + 1) for vertex in vertices]


def listed(name, vertices):
    return write(name, "\n".join(labels(vertices)))


def subset_flags():
    return ["--sources", listed("s.txt", SOURCES), "--targets", listed("t.txt", TARGETS)]


def lines_of(name):
    return Path(name).read_text(encoding="utf-8").splitlines()


def rows_of(name):
    return list(csv.reader(lines_of(name)))


def assert_summary(summary, distances):
    reachable = distances[distances < np.inf]
    assert summary["reachable_pairs"] == reachable.size > 0
    assert summary["unreachable_pairs"] == distances.size - reachable.size
    figures = [summary[key] for key in ("min", "max", "sum")]
    assert figures == [reachable.min(), reachable.max(), reachable.sum()]


def follow(predecessors, target):
    path = [target]
    while predecessors[path[-1]] >= 0:
        path.append(int(predecessors[path[-1]]))
        assert len(path) <= len(predecessors)
    return path[::-1]


def read_png(name):
    """The pixels of an RGB file. It is quick where most rows repeat the one above."""
    data = Path(name).read_bytes()
    width, height = struct.unpack(">II", data[16:24])
    packed, at = b"", 8
    while at < len(data):
        (length,) = struct.unpack(">I", data[at : at + 4])
        packed += data[at + 8 : at + 8 + length] if data[at + 4 : at + 8] == b"IDAT" else b""
        at += length + 12
    rows = np.frombuffer(zlib.decompress(packed), np.uint8).reshape(height, -1)
    pixels = np.zeros((height + 1, 3 * (width + 1)), np.uint8)  # Zeros lie above and to the left.
    for y, (kind, row) in enumerate(zip(rows[:, 0], rows[:, 1:], strict=True)):
        if kind == 2:
            pixels[y + 1, 3:] = pixels[y, 3:] + row
            continue
        above, line = pixels[y].tolist(), [0, 0, 0]
        for x, byte in enumerate(row.tolist()):
            left, up, corner = line[x], above[x + 3], above[x]
            _, _, nearest = min(
                (abs(left + up - corner - near), rank, near)
                for rank, near in enumerate((left, up, corner))
            )
            line.append((byte + (0, left, up, (left + up) // 2, nearest)[kind]) % 256)
        pixels[y + 1] = line
    return pixels[1:, 3:].reshape(height, width, 3)


@pytest.mark.parametrize("method", METHODS)
def test_paths_keep_out_of_zones_unless_let_through(network, method):
    flags = ["apsp", network.path, "--method", method, "--verify", "-o", "d.npy"]
    assert run_json(*flags)["method"] == method
    np.testing.assert_array_equal(np.load("d.npy"), network.distances())
    run(*flags, "--through-zones")
    assert (network.distances(first_through=0) != network.distances()).any()
    np.testing.assert_array_equal(np.load("d.npy"), network.distances(first_through=0))

    assert run_json(*flags, "--zones")["vertices"] == ZONES
    np.testing.assert_array_equal(np.load("d.npy"), network.distances()[:ZONES, :ZONES])
    assert files_here() == {"net.tntp", "d.npy", "d.rows.txt", "d.columns.txt"}
    assert lines_of("d.rows.txt") == lines_of("d.columns.txt") == labels(range(ZONES))


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("farthest", [np.inf, 9])
def test_every_output_at_once(network, method, farthest):
    flags = ["apsp", network.path, "--method", method, *subset_flags()]
    flags += ["--max-distance", farthest] if farthest < np.inf else []
    outputs = ["-o", "d.npy", "--predecessors", "p.npy", "--vertex-stats", "v.csv"]
    summary = run_json(*flags, *outputs, "--image", "d.png", "--verify")
    whole = network.distances(farthest=farthest)
    expected = whole[np.ix_(SOURCES, TARGETS)]
    distinct = np.not_equal.outer(SOURCES, TARGETS)

    np.testing.assert_array_equal(np.load("d.npy"), expected)
    assert (lines_of("d.rows.txt"), lines_of("d.columns.txt")) == (labels(SOURCES), labels(TARGETS))
    assert [summary[key] for key in ("vertices", "columns", "verified_rows")] == [5, 4, 5]
    assert_summary(summary, expected[distinct])
    assert_summary(run_json(*flags), expected[distinct])

    header, *statistics = rows_of("v.csv")
    assert header == ["label", "reach", "eccentricity", "harmonic_closeness"]
    assert [row[0] for row in statistics] == labels(SOURCES)
    for row, distances, others in zip(statistics, expected, distinct, strict=True):
        reached = distances[others & (distances < np.inf)]
        figures = [reached.size, max(reached, default=0), (1 / reached[reached > 0]).sum()]
        assert [float(cell) for cell in row[1:]] == pytest.approx(figures, rel=1e-12)

    trees = np.load("p.npy")
    assert (trees.dtype, trees.shape) == (np.int32, (len(SOURCES), SIZE))
    assert lines_of("p.columns.txt") == labels(range(SIZE))
    for source, tree in zip(SOURCES, trees, strict=True):
        on_paths = set()
        for target in np.flatnonzero(whole[source] < np.inf):
            path = follow(tree, target)
            assert (path[0], network.length(path)) == (source, whole[source, target])
            on_paths.update(path[1:])
        assert set(np.flatnonzero(tree >= 0)) == on_paths

    pixels = read_png("d.png")
    zoom = len(pixels) // len(SOURCES)
    np.testing.assert_array_equal((pixels[::zoom, ::zoom] == 92).all(axis=2), expected == np.inf)


def test_a_subset_in_the_other_formats():
    network = Network()
    flags = ["apsp", network.path, *subset_flags(), "-o"]
    expected = network.distances()[np.ix_(SOURCES, TARGETS)]
    run(*flags, "d.bin")
    assert Path("d.bin").read_bytes() == np.minimum(expected, NO_PATH_INT32).astype("<i4").tobytes()
    run(*flags, "d.csv")
    header, *rows = rows_of("d.csv")
    assert (header[1:], [row[0] for row in rows]) == (labels(TARGETS), labels(SOURCES))
    np.testing.assert_array_equal(np.array(rows, float)[:, 1:], expected)
    run(*flags, "d.csv", "--output-format", "long")
    assert rows_of("d.csv")[1:] == [
        [*labels([SOURCES[i], TARGETS[j]]), f"{expected[i, j]:g}"]
        for i, j in np.argwhere(expected < np.inf)
        if SOURCES[i] != TARGETS[j]
    ]


@pytest.mark.parametrize("method", METHODS)
def test_pairs_keep_their_order(network, method):
    pairs = np.vstack([np.random.default_rng(1).integers(0, SIZE, (40, 2)), [[3, 3]] * 2])
    expected = network.distances(farthest=12)[*pairs.T]
    assert np.inf in expected
    text = "".join(f"{a + 1} {b + 1}\n" for a, b in pairs)
    flags = ["apsp", network.path, "--pairs", write("pairs.txt", text), "--method", method]
    flags += ["--max-distance", 12, "--verify"]

    summary = run_json(*flags)
    assert summary["verified_rows"] == summary["vertices"] == len(pairs)
    assert_summary(summary, expected[pairs[:, 0] != pairs[:, 1]])
    assert summary["pairs"] == [
        {"source": str(a + 1), "target": str(b + 1), "distance": d if d < np.inf else None}
        for (a, b), d in zip(pairs, expected, strict=True)
    ]
    shown = [float(line.split()[-1]) for line in run(*flags, "--quiet").splitlines()]
    assert shown == list(expected)
    run(*flags, "-o", "d.npy")
    np.testing.assert_array_equal(np.load("d.npy"), expected.astype(np.float32), strict=True)
    run(*flags, "-o", "d.csv")
    table = np.array(rows_of("d.csv")[1:], float)
    np.testing.assert_array_equal(table, np.column_stack([pairs + 1, expected]))


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("beside", [[], ["--zones"], ["--quiet"], ["--pairs", "pairs.txt"]])
def test_a_path_is_found_whatever_else_is_asked(network, method, beside):
    write("pairs.txt", "1 2\n")
    distances = network.distances()[30]
    target = np.where(distances < np.inf, distances, 0).argmax()
    flags = ["apsp", network.path, "--path", 31, target + 1, "--method", method, *beside]
    summary = run_json(*flags, "--verify", "--max-distance", distances[target])
    path = [int(label) - 1 for label in summary["path"]]
    assert (path[0], path[-1]) == (30, target)
    assert network.length(path) == summary["distance"] == distances[target]
    assert run_json(*flags, "--max-distance", distances[target] - 1)["path"] is None


def test_a_path_in_a_large_graph_comes_with_a_summary_of_its_source_alone():
    size = 300_000
    np.concatenate([[size, 2], [5, 6, 1], [6, 9, 2]]).astype("<i4").tofile("graph")
    summary = run_json("apsp", "graph", "--path", 5, 9)
    assert (summary["path"], summary["only_source"]) == (["5", "6", "9"], "5")
    assert (summary["reachable_pairs"], summary["unreachable_pairs"]) == (2, size - 3)
    assert "only the pairs from 5" in run("apsp", "graph", "--path", 5, 9)
    assert "only_source" not in run_json("apsp", "--path", "Village", "Summit")


@pytest.mark.skipif(not PHILADELPHIA.exists(), reason=f"there is no {PHILADELPHIA}")
@pytest.mark.parametrize("method", ["sparse", "dijkstra"])
def test_paths_among_thousands_of_links_that_take_no_time(method):
    times = {}
    for line in PHILADELPHIA.read_text().partition("<END OF METADATA>")[2].splitlines():
        if (cells := line.split()) and cells[0].isdigit():
            link = (int(cells[0]) - 1, int(cells[1]) - 1)
            times[link] = min(float(cells[4]), times.get(link, np.inf))
    sources = [0, 700, 1524, 1525, 6000, 13388]
    flags = ["--sources", listed("s.txt", sources), "-o", "d.npy", "--predecessors", "p.npy"]
    summary = run_json(
        "apsp", PHILADELPHIA, *flags, "--path", 1, 1500, "--method", method, "--verify"
    )

    for source, distances, tree in zip(sources, np.load("d.npy"), np.load("p.npy"), strict=True):
        reached = np.flatnonzero(tree >= 0)
        assert set(reached) == set(np.flatnonzero(distances < np.inf)) - {source}
        assert ((tree[reached] >= 1525) | (tree[reached] == source)).all()
        lengths = np.zeros(len(tree))
        lengths[reached] = [times[tree[vertex], vertex] for vertex in reached]
        # Jumping twice as far each time ends at the source, unless there is a loop.
        ancestors = np.where(tree >= 0, tree, source)
        for _ in range(len(tree).bit_length()):
            lengths, ancestors = lengths + lengths[ancestors], ancestors[ancestors]
        assert (ancestors == source).all()
        np.testing.assert_allclose(lengths[reached], distances[reached], rtol=1e-5)
    assert summary["path"] == labels(follow(np.load("p.npy")[0], 1499))


@pytest.mark.parametrize(
    "content",
    [
        b"New York\nParis, TX\n=A1",
        '\ufeffName\r\n\r\n"New York"\r\n"Paris, TX",\r\n,\r\n\'=A1\r\n'.encode(),
        "# Cities\r  New York \rParis, TX\r=A1\r".encode("utf-16"),
        b";node_id;people\n0;New York;8\n1;Paris, TX;0,02\n2;=A1;0\n",
    ],
    ids=["plain", "spreadsheet", "utf-16", "table"],
)
def test_labels_as_people_save_them(content):
    Path("s.txt").write_bytes(content)
    run("apsp", write("g.csv", CITIES), "--sources", "s.txt", "-o", "d.npy")
    assert lines_of("d.rows.txt") == ["New York", "Paris, TX", "=A1"]


@pytest.mark.parametrize(
    "content",
    [
        "New York Paris, TX\nKöln New York\n",
        '"New York" "Paris, TX"\n\nKöln   "New York"',
        'origin,destination,trips\r\nNew York,"Paris, TX",7\r\nKöln, New York,\r\n',
        "to from\nParis, TX New York\nNew York Köln\n",
        "New York\tParis, TX\nKöln\tNew York\n",
        "id;To;From\n1;Paris, TX;New York\n;;\n2;New York;Köln\n",
        "# id;to;from\nKöln;Paris, TX;New York\nKöln;New York;Köln\n",
        "# trips from homes to shops\nNew York;Paris, TX;7\nKöln;New York;8\n",
    ],
    ids=["spaces", "quotes", "demand", "backwards", "tabs", "reordered", "commented", "remark"],
)
def test_pairs_as_people_save_them(content):
    flags = ["--pairs", "-", "-o", "-", "--quiet"]
    assert run("apsp", write("g.csv", CITIES), *flags, input=content.encode()).splitlines() == [
        "origin,destination,distance",
        'New York,"Paris, TX",2',
        "Köln,New York,inf",
    ]


@pytest.mark.parametrize(
    ("flag", "content", "phrase"),
    [
        ("--sources", "a\n\nRome\n", 'list.txt:3: the graph has no vertex "Rome"'),
        ("--targets", "Rome\na\n", 'list.txt:1: the graph has no vertex "Rome"'),
        ("--sources", "a,b\n", 'list.txt:1: "a,b" is not one vertex'),
        ("--sources", "# Tags\n#x\n#y\n", 'list.txt:3: the graph has no vertex "#y"'),
        ("--sources", "id\n\n", "names no vertex"),
        ("--pairs", "a,Rome\na,b\n", 'list.txt:1: the graph has no vertex "Rome"'),
        ("--pairs", "a,b\na\n", 'list.txt:2: "a" is not two vertices'),
        ("--pairs", "a,b\na,b,c\n", 'list.txt:2: "a,b,c" is not two vertices'),
        ("--pairs", "# trip,origin,arrival\na,b,c\n", 'list.txt:2: "a,b,c" holds three vertices'),
        ("--pairs", "a b c\n", "more than one pair"),
    ],
)
def test_no_line_of_a_list_is_dropped(flag, content, phrase):
    graph = write("g.csv", "from,to\na,b\nb,c\na b,b c\nc,#x\n")
    assert phrase in refusal(2, "apsp", graph, flag, write("list.txt", content))


@pytest.mark.parametrize("precision", ["f32", "f64"])
@pytest.mark.parametrize("method", METHODS)
def test_a_distance_that_is_zero_but_for_rounding_adds_no_closeness(method, precision):
    graph = write("g.csv", "a,b,0.3\nb,c,-0.1\nc,d,-0.2\nd,e,1\nx,d,-7.7\ny,z,1e-6\n")
    run("apsp", graph, "--method", method, "--precision", precision, "--vertex-stats", "v.csv")
    closeness = {row[0]: float(row[3]) for row in rows_of("v.csv")[1:]}
    assert closeness["a"] == pytest.approx(1 / 0.3 + 1 / 0.2 + 1, rel=1e-4)
    assert closeness["y"] == pytest.approx(1e6, rel=1e-4)


def test_any_words_above_numbers_are_a_header_and_the_summary_counts_it():
    flags = ["apsp", Network().path, "--sources"]
    assert "2 in s.txt, 1 line skipped" in run(*flags, write("s.txt", "Depot\n7\n1\n"))
    assert "s.txt:1" in refusal(2, *flags, write("s.txt", "7o\n1\n"))
    assert 's.txt:2: "7" is not one of the 6 zones' in refusal(
        2, *flags, write("s.txt", "1\n7\n"), "--zones"
    )


@pytest.mark.parametrize(
    ("flags", "phrase"),
    [
        ("--zones", "has no zones"),
        ("--max-distance -1", "negative"),
        ("--pairs d.rows.txt --sources d.rows.txt", "--sources is about a matrix"),
        ("--pairs d.rows.txt --image d.png", "--image is about a matrix"),
        ("--image d.jpg", ".png"),
        ("--predecessors p.csv", ".npy"),
        ("--vertex-stats - --json", "--json needs standard output"),
        ("--vertex-stats - --image -", "two outputs"),
        ("-o d.csv --vertex-stats ./d.csv", "two outputs"),
        ("-o d.npy --predecessors d.NPY", "d.labels.txt: two outputs"),
        ("--sources d.rows.txt -o d.npy", "would replace the input"),
        ("--targets d.rows.txt --vertex-stats d.rows.txt", "would replace the input"),
    ],
)
def test_senseless_requests_are_refused(flags, phrase):
    write("d.rows.txt", "Village\n")
    assert phrase in refusal(2, "apsp", *flags.split())
    assert files_here() == {"d.rows.txt"}


def test_one_output_that_fails_takes_the_others_with_it():
    graph = write("g.csv", "from,to,km\na,b,0.5\n")
    outputs = ["--predecessors", "p.npy", "--vertex-stats", "v.csv", "--image"]
    assert "int32" in refusal(2, "apsp", graph, *outputs, "d.png", "-o", "d.bin")
    assert "/dev/full" in refusal(3, "apsp", graph, *outputs, "/dev/full", "-o", "d.npy")
    assert files_here() == {"g.csv"}


def test_any_output_on_stdout_sends_the_summary_to_stderr():
    outcome = attempt("apsp", "--vertex-stats", "-")
    assert (len(outcome.stdout.splitlines()), "225 reachable" in outcome.stderr) == (17, True)


def test_a_matrix_that_no_disk_holds_is_refused_at_once():
    graph = write("g.gr", "p sp 50000000 0\n")
    assert "needs at least 10000000000000000 bytes" in refusal(3, "apsp", graph, "-o", "d.npy")


def test_rows_that_come_in_parts_give_the_files_that_a_whole_matrix_does():
    run("generate", "random", "--size", 3000, "--degree", 2, "-o", "g.gr")
    summaries = {}
    for name in ("dense", "dijkstra"):
        flags = ["-o", f"{name}.npy", "--vertex-stats", f"{name}.csv"]
        summary = run_json("apsp", "g.gr", "--method", name, "--threads", 2, *flags)
        summaries[name] = [summary[key] for key in ("reachable_pairs", "min", "max", "sum")]
    assert summaries["dense"] == summaries["dijkstra"]
    for extension in ("npy", "csv"):
        assert Path(f"dense.{extension}").read_bytes() == Path(f"dijkstra.{extension}").read_bytes()


@pytest.mark.parametrize(
    "flags",
    [
        "",
        "--sources s.txt --targets s.txt -o d.npy --predecessors p.npy --verify",
        "-o /dev/null --output-format npy --vertex-stats v.csv --image d.png",
    ],
    ids=["summary", "subset", "streamed"],
)
def test_searches_take_far_less_memory_than_the_matrix(flags):
    size = 15_000
    arcs = "".join(f"a {v} {v + 1} {v % 7}\n" for v in range(1, size) if v % 10)
    write("g.gr", f"p sp {size} {arcs.count('a')}\n{arcs}")
    listed("s.txt", range(0, size, 200))
    command = command_line("apsp", "g.gr", "--method", "dijkstra", "--threads", 2, *flags.split())
    # A child's peak starts at its parent's, so a small parent measures it.
    parent = (
        "import resource, subprocess, sys;"
        "subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True);"
        "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    kibibytes = int(subprocess.check_output([sys.executable, "-c", parent, *command]))
    assert kibibytes * 1024 < size * size * 4 / 5
