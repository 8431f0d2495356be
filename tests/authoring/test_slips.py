"""Input that is legal, and most likely not what was meant."""

import json
import re

import pytest

from analyzer.report.proofs import as_data
from tests.isa.experiments import load

HEADER = "targets,first,first_place,second,second_place,wait,severity,source\n"


@pytest.mark.parametrize(
    ("query", "value"),
    [
        ("coexec(I, VALU_Trans)", "VALU_Trans"),
        ("coexec(I, valu_trans)", "VALU_Trans"),
        ("coexec(I, XDL), rdna4.coexec(I, XDL)", "XDL"),
        ("writes_scc(s_add_u32)", "s_add_u32"),
        ("implicit_write(I, _, vcc)", "vcc"),
        ("coexec(I, Category), implicit_write(I, Form, Vcc)", None),
        ("coexec(I, _VALU)", None),
    ],
)
def test_a_variable_that_is_spelt_like_a_value(run, query, value):
    warnings = run("query", query).stderr
    assert warnings.count(f'for the value, write "{value}"') == 1 if value else not warnings


def test_rules_check_sees_it_too(run, write):
    write({"a.dl": ".decl a(I: Instruction) .output a\na(I) :- coexec(I, VALU_Trans)."})
    output = run("rules", "check", "a.dl", status=1).stdout
    assert (
        'a.dl:2:19: VALU_Trans is a variable, and matches anything; for the value, write "VALU_Trans"'
        in output
    )
    assert "1 warning\n" in output


@pytest.mark.sweep
def test_an_instruction_with_no_pseudocode_has_no_category(run, write):
    table = "targets,mnemonic,encoding,opcode,fields\ncdna3,v_new_f32,vop3,1000,dst:f32 src0:f32\n"
    write({"o/facts/extra_opcodes.csv": table})
    result = run("query", 'coexec("v_new_f32", C)', "--overlay", "o", "--isa", "cdna3", "--format", "json")
    assert json.loads(result.stdout) == []
    assert "extra_opcodes.csv:2: v_new_f32 has no pseudocode" in result.stderr
    assert "v_new_f32 has no pseudocode" in run("rules", "check", "o", "--isa", "cdna3", status=1).stdout


@pytest.mark.parametrize(
    ("name", "text", "warning"),
    [
        (
            "o/facts/wait_states.csv",
            HEADER + "cdna,wide_stor,data,valu,written,1,error,me",
            'wait_states.csv:2: "wide_stor" names no hazard class on cdna4; did you mean wide_store',
        ),
        (
            "o/rules/checks/mine.dl",
            'wait_states("wide_store", "data", "valu", "writen", 1, "error", "me").',
            'mine.dl:1:43: "writen" names no hazard place on cdna4; did you mean written',
        ),
        (
            "o/facts/hazard_classes.csv",
            "targets,class,mnemonics,source\nall,lane_acess,v_mov_b32,me\nall,lane_access,v_nop,me",
            'classes.csv:2: no hazard row or rule uses the class "lane_acess"; did you mean lane_access',
        ),
    ],
)
@pytest.mark.sweep
def test_rules_check_finds_a_misspelt_hazard_word(run, write, name, text, warning):
    write({name: text})
    output = run("rules", "check", "o", "--isa", "cdna4", status=1).stdout
    assert warning in output
    assert "1 warning\n" in output


@pytest.mark.parametrize("mnemonic", ["v_add_f32", "s_mul_i32", "ds_read_b32"])
def test_a_why_not_stays_with_its_instruction(mnemonic):
    isa = load("cdna4")
    program, others = isa.database.program, set(isa.mnemonics) - {mnemonic}
    asked = 0
    for name, declaration in program.relations.items():
        types = [column.type for column in declaration.columns]
        is_quick = declaration.is_output and "behaviour" not in program.strata[name].inputs
        # Upstream's rules go by lists of names, which a why-not rightly shows.
        if (
            not is_quick
            or name.startswith("upstream")
            or types[:1] != ["Instruction"]
            or types.count("Instruction") > 1
        ):
            continue
        for rest in sorted({row[1:] for row in isa.database.rows(name)})[:4]:
            answer = isa.database.why(f"{name}({', '.join(map(json.dumps, (mnemonic, *rest)))})")
            if not answer.holds:
                asked += 1
                rows = json.dumps(
                    [[step.get("values"), step.get("near")] for step in as_data(answer)["steps"]]
                )
                assert others.isdisjoint(re.findall(r"\w+", rows)), (name, rest)
    assert asked > 80
