import json
import sys

import pytest
from click.testing import CliRunner

from analyzer.cli import analyze as cli
from tests.helpers.project import analyze


def equiv(*arguments, stdin=None):
    return CliRunner().invoke(cli, ["equiv", *map(str, arguments)], input=stdin, catch_exceptions=False)


def test_the_documented_json_and_status():
    result = analyze("equiv", "a + b * 2", "2 * b + a", "--prove", "--format", "json")
    report = json.loads(result.stdout)
    assert result.returncode == 0
    assert [report[key] for key in ("identical", "equivalent", "complexity", "proved", "counterexample")] == [
        False,
        True,
        [6, 6],
        True,
        None,
    ]


@pytest.mark.parametrize(
    ("arguments", "status", "shown"),
    [
        (["a + b + c", "c + (b + a)"], 0, "commute: a + b  =>  b + a"),
        (["a + b + c", "a + (b + c)", "--compat"], 1, "order or grouping"),
        (["a + b", "b + a", "--properties", "none"], 1, "difference"),
        (["a + b", "b + a", "--properties", ""], 1, "difference"),
        (["a + b", "b + a", "--properties", "Associative, Commutative"], 0, "commute"),
        (["-h + a", "a + -h"], 0, "commute"),
        (["a * 2", "a + a"], 1, "Multiply against Add"),
        (["a * 2", "a + a", "--prove"], 0, "proved          yes"),
        (["0.0", "-0.0", "--compat", "--prove"], 1, "there are no inputs"),
        (["ToScalar(v0)", "v0", "--prove"], 1, "proved          unknown"),
        (["a | b", "b | a", "--format", "md"], 0, r"a \| b"),
        (["a", "a", "--format", "csv"], 0, "identical,yes"),
        (["-h"], 0, "Usage"),
        (["a +", "b"], 2, "<A>:1:4: expected an operand"),
        (["a", "b + 1.0f"], 2, "<B>:1:3: type mismatch between UInt32 and Float"),
        (["a", "b", "--prov"], 2, "did you mean --prove"),
        (["a", "+", "b"], 2, "each in quotes"),
        (["a", "b", "--prove", "--timeout", "nan"], 2, "time limit"),
        (["a", "b", "--rules", "absent.dl"], 2, "absent.dl: cannot read"),
        (["absent.txt"], 2, "absent.txt: cannot read"),
        (["absent.txt", "--compat"], 2, "does not form classes"),
    ],
)
def test_status_and_output(arguments, status, shown):
    result = equiv(*arguments)
    assert result.exit_code == status
    assert shown in (result.stderr if status == 2 else result.stdout)


def test_a_counterexample_is_strict_json():
    report = json.loads(equiv("x:f32 == x:f32", "true", "--prove", "--format", "json").stdout)
    assert (report["proved"], report["counterexample"], report["values"]) == (
        False,
        {"x": "nan"},
        [False, True],
    )


def test_without_z3_the_error_says_how_to_install_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "z3", None)
    result = equiv("a", "a", "--prove")
    assert result.exit_code == 2 and "pip install 'isa-analyzer[prove]'" in result.stderr
    assert equiv("a", "a").exit_code == 0


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_is_grouped(tmp_path, encoding):
    path = tmp_path / "sums.txt"
    path.write_bytes("# sums\r\na + b\r\n\r\na - b\r\n\tAdd(b:U32, a:U32)U32".encode(encoding))
    assert json.loads(equiv(path, "--format", "json").stdout) == [
        {"class": 1, "line": 2, "expression": "a + b"},
        {"class": 1, "line": 5, "expression": "Add(b:U32, a:U32)U32"},
        {"class": 2, "line": 4, "expression": "a - b"},
    ]


def test_a_mistake_in_a_file_has_its_line():
    result = equiv("-", stdin="a + b\n(a +\nb)\n")
    assert result.exit_code == 2 and "<stdin>:2:5: expected an operand" in result.stderr


def test_an_empty_file_has_no_classes():
    assert json.loads(equiv("-", "--format", "json", stdin="").stdout) == []


def test_a_long_expression_comes_from_a_file_and_its_steps_are_cut_short(tmp_path):
    path = tmp_path / "long.txt"
    path.write_text("~(b *\n" * 60 + "a" + ")" * 60)
    report = json.loads(equiv(f"@{path}", "~(" * 60 + "a" + " * b)" * 60, "--format", "json").stdout)
    assert report["equivalent"] and len(report["steps"]) == 50 and report["more_steps"]
