"""`runnel prepare`, and prepared networks wherever a graph is read."""

import struct
import zlib
from pathlib import Path

import pytest
from program import SHARED, attempt, files_here, refusal, run, run_json, write

ROADS = SHARED / "data" / "roads"
LINKS = """from,to,time,length,name,toll,oneway
Ayr,Bath,1.5,5,A1,0,no
Bath,Čáslav,1,2.25,7,,yes
Ayr,Čáslav,9,3,B2,4,no
Ayr,Čáslav,8,30,B3,4,yes
Čáslav,Dún,-0.5,1,B4,0,yes
"""
ZONES = """<NUMBER OF ZONES> 3
<NUMBER OF NODES> 4
<FIRST THRU NODE> 4
<NUMBER OF LINKS> 4
<END OF METADATA>
~ init_node term_node capacity length free_flow_time ;
1 2 9 2 1 ;
2 3 9 2 1 ;
1 4 9 7 5 ;
4 3 9 8 5 ;
"""


def table(graph, *flags):
    return run("apsp", graph, *flags, "-o", "-", "--output-format", "csv", "--quiet")


@pytest.fixture
def network():
    run("prepare", write("links.csv", LINKS), "--weight", "time", "-o", "net.runnel")
    return Path("net.runnel")


def test_it_gives_what_its_first_file_gives(network, backend):
    flags = ["--backend", backend, "--method", "sparse"]
    assert table(network, *flags) == table("links.csv", "--weight", "time")
    assert run_json("apsp", network, "--path", "Ayr", "Dún")["path"] == [
        "Ayr",
        "Bath",
        "Čáslav",
        "Dún",
    ]


@pytest.mark.parametrize("flags", [[], ["--duplicates", "sum"], ["--undirected"]])
@pytest.mark.parametrize("weight", [["--weight", "LENGTH"], ["--unweighted"]])
def test_it_takes_other_weights_by_its_first_rules(flags, weight):
    first = write("links.csv", LINKS.replace("-0.5", "0.5"))
    prepared = run_json("prepare", first, "--weight", "time", *flags, "-o", "net.runnel")
    assert prepared["columns"] == ["time", "length", "toll"]
    run("prepare", "net.runnel", *weight, "-o", "other.runnel")
    assert table("net.runnel", *weight) == table("other.runnel") == table(first, *weight, *flags)


def test_it_keeps_zones_through_new_weights():
    run("prepare", write("city.tntp", ZONES), "-o", "city.runnel")
    assert table("city.runnel", "--zones", "--weight", "length").splitlines()[1] == "1,0,2,15"
    assert "when the network was prepared" in refusal(2, "apsp", "city.runnel", "--through-zones")
    run("prepare", "city.tntp", "--through-zones", "-o", "open.runnel")
    assert table("open.runnel", "--zones").splitlines()[1] == "1,0,1,2"


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (["--weight", "toll"], "from Bath to Čáslav has no finite value"),
        (["--weight", "name"], 'no column of numbers is "name"; the graph has "time", "length"'),
        (["--undirected"], "direction of its edges was settled"),
        (["--duplicates", "sum"], "rule for duplicates was settled"),
        (["--source-column", "1"], "this is prepared"),
    ],
)
def test_it_refuses_what_it_cannot_change(network, flags, words):
    assert words in refusal(2, "apsp", network, *flags)


def test_damage_is_named(network):
    whole = network.read_bytes()

    def message(content):
        network.write_bytes(content)
        return refusal(2, "apsp", network)

    for size in (8, 23, 24, len(whole) // 2, len(whole) - 1):
        assert "cut short" in message(whole[:size])
    assert "damaged" in message(whole + b"\0")
    assert "not a network" in message(b"")
    assert "later release" in message(whole[:8] + struct.pack("<I", 2) + whole[12:])
    for place in range(12, len(whole), 97):
        flipped = whole[:place] + bytes([whole[place] ^ 4]) + whole[place + 1 :]
        assert "damaged" in message(flipped)


def test_a_right_checksum_is_not_trusted(network):
    whole = network.read_bytes()
    for place in range(24, len(whole), 4):
        body = whole[24:place] + b"\xf0\xff\xff\x7f" + whole[place + 4 :]
        network.write_bytes(whole[:12] + struct.pack("<I", zlib.crc32(body)) + whole[16:24] + body)
        outcome = attempt("apsp", network, "--method", "sparse", "--backend", "cpu", "--quiet")
        assert outcome.code in {0, 2}, (place, outcome.stderr)


def test_a_failure_leaves_no_file():
    assert "must say so" in refusal(2, "prepare", "-o", "net.csv")
    refusal(4, "prepare", write("loop.csv", "from,to,weight\na,b,1\nb,a,-2\n"), "-o", "net.runnel")
    run("generate", "random", "--size", 40000, "--degree", 16, "-o", "world.bin")
    assert "no small separators" in refusal(2, "prepare", "world.bin", "-o", "net.runnel")
    assert files_here() == {"loop.csv", "world.bin"}


@pytest.mark.skipif(not ROADS.exists(), reason=f"there is no {ROADS}")
def test_new_york_gives_the_published_sums():
    run("prepare", ROADS / "new_york.gr.gz", "-o", "ny.runnel")
    sides = [f"--{side}={ROADS}/new_york_{side}.txt" for side in ("sources", "targets")]
    assert run_json("apsp", "ny.runnel", *sides)["sum"] == 117064663045
    pairs = ["--pairs", ROADS / "new_york_pairs.txt", "-o", "pairs.npy"]
    assert run_json("apsp", "ny.runnel", *pairs)["sum"] == 1171913231


def test_pairs_within_reach_are_listed_as_from_whole_rows():
    run("generate", "road", "--size", 300, "-o", "roads.gr")
    flags = ["--max-distance", 2500, "-o", "-", "--output-format", "long", "--quiet"]
    listed = run("apsp", "roads.gr", *flags)
    assert 600 < listed.count("\n") < 300 * 100
    assert listed == run("apsp", "roads.gr", *flags, "--method", "dense", "--verify")


@pytest.mark.parametrize("method", ["dense", "sparse", "bellman-ford", "dijkstra"])
def test_a_distance_just_past_the_limit_is_not_rounded_into_it(method):
    graph = write("two.csv", f"from,to,weight\na,b,{2**24 + 1}\nc,d,-1\n")
    assert (
        table(graph, "--max-distance", 2**24, "--method", method).splitlines()[1]
        == "a,0,inf,inf,inf"
    )


def test_auto_does_not_take_a_long_road_with_a_hub_for_a_small_world():
    n = 5000
    links = [f"{v},{v + 1},{v % 9 + 1}\n{v},0,1000000\n" for v in range(1, n)]
    graph = write("hub.csv", "from,to,weight\n" + "".join(links))
    sources = write("some.txt", "".join(f"{v}\n" for v in range(1, n, 25)))
    flags = "--undirected", "--sources", sources, "--targets", sources, "--backend", "cpu"
    assert run_json("apsp", graph, *flags)["method"] in ("sparse", "dijkstra")
