"""What `runnel apsp` prints: the plain summary, --json and --path."""

import json
from pathlib import Path

from program import CASES, ROOT, attempt, refusal, run, run_json, write

CHAIN = "from,to,cost\na,b,2\nb,c,3\na,c,9\n"


def test_the_cpu_is_not_said_to_upload():
    for job in (
        ["apsp", write("chain.csv", CHAIN)],
        ["kernel", ROOT / "assets/kernels/saxpy.kernel", "a=2", "x=1", "y=1", "--shape", 500_000],
    ):
        summary = run(*job, "--backend", "cpu")
        assert "setup" in summary
        assert "upload" not in summary
        assert "download" not in summary


def test_json_has_every_field():
    summary = run_json("apsp", write("chain.csv", CHAIN), "--backend", "cpu", "--method", "dense")
    seconds = summary.pop("seconds")
    assert seconds.keys() >= {"read", "upload", "compute", "download", "write"}
    assert all(value >= 0 for value in seconds.values())
    assert summary.pop("device")
    assert summary.pop("type") in {"u16", "i32"}
    assert summary == {
        "vertices": 3,
        "edges": 3,
        "directed": True,
        "weight": "cost",
        "direction_column": None,
        "reachable_pairs": 3,
        "unreachable_pairs": 3,
        "min": 2,
        "max": 5,
        "sum": 10,
        "mean": 10 / 3,
        "backend": "cpu",
        "variant": "tuned",
        "method": "dense",
        "method_reason": None,
        "streamed_tile": None,
    }


def test_auto_says_which_method_it_chose_and_why():
    summary = run_json("apsp")
    assert f"by {summary['method']}" in summary["method_reason"]
    text = run("apsp")
    assert f"method {summary['method']}" in text
    assert summary["method_reason"] in text


def test_plain_summary_says_how_the_file_was_read():
    text = run("apsp", write("chain.csv", "# Tolls\n" + CHAIN), "--undirected")
    for phrase in (
        "chain.csv, format edges, 1 line skipped",
        "source 'from', target 'to', weight 'cost'",
        "3 vertices, 3 edges, undirected",
        "6 reachable, 0 unreachable",
        "min 2, max 5, mean 3.333333, sum 20",
    ):
        assert phrase in text


def test_only_a_software_renderer_is_called_one(backend, is_software):
    assert ("software renderer" in run("apsp", "--backend", backend)) == is_software


def test_statistics_are_null_when_nothing_is_reachable():
    graph = write("apart.gr", "p sp 2 0\n")
    summary = run_json("apsp", graph)
    assert [summary[key] for key in ("min", "max", "sum", "mean")] == [None] * 4
    assert "0 reachable, 2 unreachable" in run("apsp", graph)


def test_sum_is_exact_beyond_64_bits():
    weight, spokes = 2**50 + 1, 200
    star = "".join(f"hub,spoke{index},{weight}\n" for index in range(spokes))
    summary = run_json("apsp", write("star.csv", "from,to,cost\n" + star), "--undirected")
    assert summary["max"] == 2 * weight
    assert summary["sum"] == 2 * spokes * spokes * weight > 2**64


def test_float32_distances_have_their_shortest_digits():
    graph = write("one.csv", "from,to,cost\na,b,0.1\n")
    text = run("apsp", graph, "--path", "a", "b", "--precision", "f32", "--json")
    digits = json.loads(text, parse_float=str)
    assert [digits[key] for key in ("type", "min", "max", "distance")] == ["f32", *["0.1"] * 3]


def test_json_escapes_labels():
    graph = write("odd.csv", 'from,to,cost\na,"say ""\\n""",1\n"say ""\\n""",Köln,1\n')
    assert run_json("apsp", graph, "--path", "a", "Köln")["path"] == ["a", 'say "\\n"', "Köln"]


def test_stray_bytes_never_reach_json_or_the_terminal():
    graph = Path("odd\x1b.csv")
    graph.write_bytes(b"from,to,l\xe4nge \x1b cost\na,b,7\n")
    assert r'odd\x1b.csv:1: "l\xe4nge" is not UTF-8' in attempt("apsp", graph).stderr
    assert run_json("apsp", graph, "--encoding", "latin1")["sum"] == 7
    text = attempt("apsp", graph, "--encoding", "latin1").stdout
    assert b"odd\\x1b.csv" in text
    assert b"\x1b" not in text


def test_path_takes_labels_that_look_like_flags():
    graph = write("g.csv", "from,to,cost\n-a,--json,1\n")
    assert run_json("apsp", graph, "--path", "-a", "--json")["path"] == ["-a", "--json"]


def test_path_lists_labels_as_strings():
    summary = run_json("apsp", CASES / "negative_edge_isolated_vertex.gr", "--path", 2, 3)
    assert (summary["path"], summary["distance"]) == (["2", "3"], -5)


def test_path_takes_the_cheaper_detour(backend):
    summary = run_json("apsp", write("g.csv", CHAIN), "--path", "a", "c", "--backend", backend)
    assert (summary["path"], summary["distance"]) == (["a", "b", "c"], 5)


def test_path_to_itself_is_one_vertex():
    summary = run_json("apsp", write("g.csv", CHAIN), "--path", "b", "b")
    assert (summary["path"], summary["distance"]) == (["b"], 0)


def test_no_path_is_null():
    graph = write("g.csv", CHAIN)
    summary = run_json("apsp", graph, "--path", "c", "a")
    assert (summary["path"], summary["distance"]) == (None, None)
    assert "none from c to a" in run("apsp", graph, "--path", "c", "a")


def test_quiet_prints_only_the_path_that_was_asked_for():
    graph = write("g.csv", CHAIN)
    assert run("apsp", graph, "--quiet") == ""
    lines = run("apsp", graph, "--quiet", "--path", "a", "c").splitlines()
    assert [line.split(maxsplit=1) for line in lines] == [
        ["Path", "a -> b -> c"],
        ["Distance", "5"],
    ]


def test_dash_reads_standard_input():
    assert run_json("apsp", "-", input=CHAIN.encode())["sum"] == 10


def test_sample_is_the_file_in_assets():
    built_in, on_disk = run_json("apsp"), run_json("apsp", ROOT / "assets" / "ski_area.csv")
    del built_in["seconds"], on_disk["seconds"]
    assert built_in == on_disk
    assert run_json("apsp", "--path", "Village", "Summit")["distance"] == 31


def test_reading_flags_apply_to_the_sample():
    assert run_json("apsp", "--undirected")["unreachable_pairs"] == 0
    assert "the built-in sample" in refusal(2, "apsp", "--weight", "length")


def test_weights_that_float32_would_swamp_draw_a_warning():
    graph = write("wide.csv", "from,to,cost\na,b,-100000.5\nc,b,0.001\n")
    assert "--precision f64" in attempt("apsp", graph, "--precision", "f32").stderr
    assert attempt("apsp", graph).stderr == ""


def test_a_date_is_no_end_and_a_speed_no_weight():
    flights = write("flights.csv", "airport1,airport2,start_date,distance\nA,B,2020,7\n")
    assert run_json("apsp", flights, "--path", "A", "B")["distance"] == 7
    assert attempt("apsp", write("roads.csv", "from,to,speed_km_h\nA,B,50\n")).code == 2
