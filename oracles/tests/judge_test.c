// Each verdict, from a subject whose answers are written out here, against the core.
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include "oracles/base/process.h"
#include "oracles/cases/inputs.h"
#include "oracles/judge/departures.h"
#include "oracles/judge/judge.h"

#define ADD "dis\tgfx900\t-\t01050a02\t" // v_add_f32_e32 v5, v1, v2
#define ASM "asm\tgfx900\t-\t"
#define UNDEFINED "dis\tgfx900\t-\te6d08410\tok\te6d08410\t"

typedef struct {
  wf_wrong wrong;
  const char *field, *text;
  uint64_t right, given;
} expected_difference;

static const struct {
  wf_verdict verdict;
  const char *rows;               // the first row is the case
  expected_difference difference; // the only one; it is not looked at if its field is NULL
} cases[] = {
    {WF_VERDICT_AGREE, ADD "ok\t01050a02\tv_add_f32_e32  v5, v1, v2"},
    {WF_VERDICT_PARTIAL, ADD "ok\t01050a02\t"},
    {WF_VERDICT_SPELLING, ADD "ok\t01050a02\tV_ADD_F32 v[5],v1,v2"},
    {WF_VERDICT_AGREE, ADD "ok\t01050a02\tv_add_f32_e32\\tv5,  v1, v2"},
    {WF_VERDICT_ACCEPTS,
     "dis\tgfx1200\t-\t1000a0d304100050\tok\t1000a0d304100050\tv_pk_add_f16\\tv0, v1, v2"},
    {WF_VERDICT_CRASH, ADD "crash\t-\tboom at 0x1234", {WF_DIES, "", "boom at"}},
    {WF_VERDICT_HANG, ADD "hang\t-\t"},
    {WF_VERDICT_UNSUPPORTED, ADD "unsupported\t-\t"},
    {WF_VERDICT_REJECTS, ADD "reject\t-\t"},
    {WF_VERDICT_LENGTH, ADD "ok\t0105\tv_add_f32_e32 v5, v1, v2", {WF_WRONG_LENGTH, "", "", 4, 2}},
    // Text, fields and bytes with one fault give one difference.
    {WF_VERDICT_MEANING,
     ADD "ok\t01050a02\tv_add_f32_e32 v5, v1, v3",
     {WF_WRONG_VALUE, "vsrc1", "", 258, 259}},
    {WF_VERDICT_MEANING,
     ADD "ok\t01050a02\tmnemonic=v_add_f32 vdst=v5 src0=v1 vsrc1=v3",
     {WF_WRONG_VALUE, "vsrc1", "", 258, 259}},
    {WF_VERDICT_MEANING,
     ADD "ok\t01050a02\tvdst=5 src0=257 vsrc1=3",
     {WF_WRONG_VALUE, "vsrc1", "", 258, 259}},
    {WF_VERDICT_MEANING, ASM "v_add_f32 v5, v1, v2\tok\t01070a02\t", {WF_WRONG_VALUE, "vsrc1", "", 258, 259}},
    {WF_VERDICT_MEANING,
     ADD "ok\t01050a02\tv_add_f32_e32 v5, v2, v1",
     {WF_SWAPPED, "src0", "vsrc1", 257, 258}},
    {WF_VERDICT_MEANING,
     ADD "ok\t01050a02\tvdst=v[5:6] src0=v1 vsrc1=v2",
     {WF_WRONG_WIDTH, "vdst", "", 1, 2}},
    {WF_VERDICT_MEANING, ADD "ok\t01050a02\tv_sub_f32_e32 v5, v1, v2", {WF_WRONG_OPCODE, "op", "v_sub_f32"}},
    {WF_VERDICT_UNASSEMBLABLE,
     ADD "ok\t01050a02\tv_add_f32 v5, v1, v2\n" ASM "v_add_f32 v5, v1, v2\treject\t-\tno way"},
    {WF_VERDICT_ROUNDTRIP,
     ADD "ok\t01050a02\tv_add_f32 v5, v1, v2\n" ASM "v_add_f32 v5, v1, v2\tok\t01050c02\t",
     {WF_WRONG_VALUE, "vdst", "", 261, 262}},
    {WF_VERDICT_LOSSY,
     "dis\tgfx1030\t-\t004003d703090100\tok\t004003d703090100\tv_add_nc_u16 v0, v3, 4",
     {WF_WRONG_VALUE, "op_sel", "", 8, 0}},
    {WF_VERDICT_ACCEPTS, UNDEFINED "v_mul_u32_u24_e32 v66, s0, v104"},
    // Only LLVM's own markers, from LLVM, say that it has not taken the bytes for valid.
    {WF_VERDICT_ACCEPTS, UNDEFINED "v_mul_u32_u24_e32 v66, s0, v104 ; a comment"},
    {WF_VERDICT_ACCEPTS, UNDEFINED "v_mul_u32_u24_e32 v66, /*invalid immediate*/, v104"},
    {WF_VERDICT_ILLEGAL, "dis\tgfx900\t-\t050001d101040000\treject\t-\t"},
    // The form of these illegal bytes has no spelling of its own.
    {WF_VERDICT_ILLEGAL,
     "dis\tgfx950\t-\t3d4224c100000020\tok\t3d4224c100000020\ts_buffer_atomic_or s8, ttmp[12:15], s16"},
    {WF_VERDICT_MEANING,
     "dis\tgfx950\t-\t3d4224c100000020\tok\t3d4224c100000020\ts_buffer_atomic_or s8, ttmp[12:15], 0x10"},
    {WF_VERDICT_IGNORED_BITS, "dis\tgfx1030\t-\t0000d2d40c010100\treject\t-\t"},
    {WF_VERDICT_REJECTS,
     "dis\tgfx1030\t-\t0000d2d40c010100\treject\t-\t\ndis\tgfx1030\t-\t7e00d2d40c010100\treject\t-\t"},
    {WF_VERDICT_ACCEPTS, ASM "v_add_f32 v5, s1, s2\tok\t050001d101040000\t"},
    {WF_VERDICT_REJECTS, ASM "s_nop 0\treject\t-\twhy"},
};

typedef struct {
  wf_subject *script;
  wf_cases asked;
} scripted;

static void take(void *context, const wf_case *one, const wf_answer *answer) {
  scripted *to = context;
  wf_expect(to->script, one, answer);
  wf_cases_add(&to->asked, *one);
}

// The rows are the answers of a subject with this name and these offers. The side of `judge` that is NULL
// gets it.
static wf_judgement judge_script(const char *rows, const char *name, const char *offers, wf_judge judge) {
  static wf_arena arena;
  scripted state = {wf_open_expectations()};
  size_t line = 0;
  state.script->name = name;
  state.script->offers = wf_read_offers(offers);
  assert_null(wf_read_rows(wf_span_of(rows), (wf_case_sink){take, &state}, &line));
  *(judge.subject ? &judge.reference : &judge.subject) = state.script;
  if (!judge.reference) judge.reference = wf_open_builtin();
  wf_judgement result;
  wf_judge_cases(&judge, state.asked.cases, 1, WF_REASSEMBLE_ALL, NULL, &result, &arena);
  wf_cases_free(&state.asked);
  wf_subject_close(judge.subject), wf_subject_close(judge.reference);
  return result;
}

static wf_judgement judge_rows(const char *rows, bool script_is_subject, bool strict) {
  return judge_script(
      rows, "mine", "",
      (wf_judge){script_is_subject ? NULL : wf_open_builtin(), .strict = strict, .checks_laws = true});
}

static void gives_each_verdict_with_its_difference(void **state) {
  for (size_t i = 0; i < WF_COUNT(cases); i++) {
    wf_judgement result = judge_rows(cases[i].rows, true, false);
    const expected_difference *wanted = &cases[i].difference;
    const wf_difference *got = result.differences.items;
    if (result.verdict != cases[i].verdict)
      fail_msg("%s: %s", cases[i].rows, wf_verdict_name(result.verdict));
    if (!wanted->field) continue;
    assert_int_equal(result.differences.count, 1);
    assert_int_equal(got->wrong, wanted->wrong);
    assert_string_equal(got->field, wanted->field);
    assert_string_equal(got->text, wanted->text);
    assert_int_equal(got->right, wanted->right);
    assert_int_equal(got->given, wanted->given);
  }
}

#define DIS(gpu, hex) "dis\t" gpu "\t-\t" hex "\t"
#define SHOWS(gpu, hex, text) DIS(gpu, hex) "ok\t" hex "\t" text
#define REFUSED "reject\t-\t"
#define LOAD "enc\tgfx900\t-\tmnemonic=s_load_dword sdata=s8 sbase=s[12:13] soffset=s4 offset="
#define RECIPROCAL(gpu, source, hex) \
  "enc\t" gpu "\t-\tmnemonic=v_rcp_f64 vdst=v[4:5] src0=" source "\tok\t" hex "\t"
#define NEGATED_IN_DUAL                                                                                     \
  "enc\tgfx1250\t-\tmnemonic=v_dual_mov_b32 mnemonic_y=v_dual_add_f32 vdst=v4 src0=v8 vdsty=v15 srcy0=1.0 " \
  "vsrcy1=v23 neg=8\tok\t"
#define PAIR DIS("gfx950", "0000acd32c6102000408add30030a204") "ok\t0000acd32c610200\t"
#define SDWA(fields) SHOWS("gfx900", "f9040a0201168606", "mnemonic=v_add_f32 vdst=5 vsrc1=2 " fields)
#define READ2(fields) SHOWS("gfx900", "01026ed808000004", "mnemonic=ds_read2_b32 vdst=4 addr=8 " fields)
#define HIGH(fields) SHOWS("gfx1100", "044032d508190200", "mnemonic=v_add_f16 src0=v8 src1=v12 " fields)
#define DPP8(fields) SHOWS("gfx1100", "ea02087e08000000", "mnemonic=v_mov_b32 vdst=v4 src0=v8 " fields)
#define EXPORT(hex, en) SHOWS("gfx700", hex, "mnemonic=exp target=12 done=1 vsrc0=4 en=" en)
#define ADD_FIELDS(fields) SHOWS("gfx900", "01050a02", "mnemonic=v_add_f32 vdst=v5 src0=v1 " fields)
#define DOUBLE(value) \
  SHOWS("gfx900", "040080d2f2100200", "mnemonic=v_add_f64 vdst=v[4:] src1=v[8:] src0=" value)
#define EXAMPLE_OF_SUB "\n" SHOWS("gfx900", "08190804", "")
#define IN_DIALECT(statement, hex, printed) ASM statement "\tok\t" hex "\t\n" SHOWS("gfx900", hex, printed)

// An answer that is no fault, and one next to it that is. The subject has these offers, and the name `llvm`
// if it has the offer of that name.
static const struct {
  wf_verdict verdict;
  const char *offers, *right, *wrong;
} neighbours[] = {
    // The excuses of excuses.c, in their order.
    {WF_VERDICT_ILLEGAL, "", SHOWS("gfx900", "050001d1ff040200", ""),
     SHOWS("gfx1030", "050003d5ff040200", "")},
    {WF_VERDICT_ILLEGAL, "",
     DIS("gfx900",
         "050001d1ff04020034120000") "ok\t050001d1ff040200\tmnemonic=v_add_f32 vdst=5 src0=255 src1=258",
     DIS("gfx900",
         "050001d1ff04020034120000") "ok\t050001d1ff040200\tmnemonic=v_add_f32 vdst=6 src0=255 src1=258"},
    {WF_VERDICT_ILLEGAL, "", PAIR "v_mfma_ld_scale_b32 v44, v48 op_sel_hi:[0,0]",
     PAIR "v_mfma_ld_scale_b32 v44, v49 op_sel_hi:[0,0]"},
    {WF_VERDICT_UNSUPPORTED, "", "dis\tgfx1100\t-real-true16\t044032d508190200\t" REFUSED,
     "dis\tgfx1100\t+real-true16\t044032d508190200\t" REFUSED},
    {WF_VERDICT_IGNORED_BITS, "", DIS("gfx1030", "0000d2d40c010100") REFUSED,
     DIS("gfx900", "050001d101050200") REFUSED},
    {WF_VERDICT_IGNORED_BITS, "", DIS("gfx950", "0100acd32c6102000408add30831a204") "ok\t0100acd32c610200\t",
     DIS("gfx950", "0000acd32c6102000408add30831a204") "ok\t0000acd32c610200\t"},
    {WF_VERDICT_CONTESTED, "", DIS("gfx1030", "0000a2bf") REFUSED, SHOWS("gfx1030", "0000a2bf", "s_barrier")},
    {WF_VERDICT_CONTESTED, "", "asm\tgfx1100\t-\tv_add_f16_e32 v3, v5, v7\t" REFUSED,
     "asm\tgfx1100\t-\tv_fmac_f16_e32 v3, v5, v7\t" REFUSED},
    {WF_VERDICT_CONTESTED, "", "asm\tgfx1100\t-\ts_wait_event { dont_wait_export_ready: 1 }\t" REFUSED,
     "asm\tgfx1100\t-\ts_wait_event 1\t" REFUSED},
    {WF_VERDICT_SPELLING, "", ASM "v_readlane_b32_e32 s8, v4, s4\tok\t080089d204090000\t",
     ASM "v_readlane_b32_e32 s8, v4, s4\tok\t090089d204090000\t"},
    {WF_VERDICT_IGNORED_BITS, "", LOAD "0\tok\t066202c000000008\t", LOAD "0\tok\t064203c000000008\t"},
    {WF_VERDICT_EQUIVALENT, "", LOAD "0\tok\t060200c004000000\t", LOAD "4\tok\t060200c004000000\t"},
    {WF_VERDICT_EQUIVALENT, "", RECIPROCAL("gfx900", "lit(0x3ff00000) literal=0x3ff00000", "f24a087e"),
     RECIPROCAL("gfx900", "lit(0x1) literal=0x1", "814a087e")},
    {WF_VERDICT_EQUIVALENT, "",
     RECIPROCAL("gfx1250", "lit64(0x1234567800000000) literal=0x1234567800000000", "ff5e087e78563412"),
     RECIPROCAL("gfx1250", "lit64(0x12345678) literal=0x12345678", "ff5e087e78563412")},
    {WF_VERDICT_EQUIVALENT, "", NEGATED_IN_DUAL "080108caf32e0e04\t", NEGATED_IN_DUAL "080108caf22e0e04\t"},
    // Illegal bytes may be shown or marked, but not shown as another instruction.
    {WF_VERDICT_ILLEGAL, "", SHOWS("gfx900", "000001d101040000", "v_add_f32 v0, s1, s2"),
     SHOWS("gfx900", "000001d101040000", "v_add_f32 v0, s1, s3")},
    {WF_VERDICT_ILLEGAL, "", SHOWS("gfx900", "040000d108190600", "v_cndmask_b32_e64 v4, v8, v12, s[0:1]"),
     SHOWS("gfx900", "040000d108190600", "v_cndmask_b32_e64 v4, v8, v12, s[2:3]")},
    {WF_VERDICT_ILLEGAL, "",
     SHOWS("gfx700", "850000d004110200", "mnemonic=v_cmp_f_f32 vdst=5 src0=v4 src1=invalid"),
     SHOWS("gfx700", "850000d004110200", "mnemonic=v_cmp_f_f32 vdst=6 src0=v4 src1=v8")},
    {WF_VERDICT_ILLEGAL, "llvm", UNDEFINED "v_mul_u32_u24_e32 v66, /*invalid immediate*/, v104",
     ADD "ok\t01050a02\tv_add_f32_e32 v5, /*invalid immediate*/, v2"},
    // Releases fill an unused source with s0 or with 0.
    {WF_VERDICT_AGREE, "", "asm\tgfx1100\t-\tv_add_f32_e64 v0, v1, v2\tok\t000003d501050202\t",
     "asm\tgfx1100\t-\tv_add_f32_e64 v0, v1, v2\tok\t000003d501050a02\t"},
    // A subject that gives text or mnemonics for some instructions gives them for all.
    {WF_VERDICT_PARTIAL, "", ADD "ok\t01050a02\t" EXAMPLE_OF_SUB,
     ADD "ok\t01050a02\t" EXAMPLE_OF_SUB "v_sub_f32 v4, v8, v12"},
    {WF_VERDICT_PARTIAL, "", ADD "ok\t01050a02\tvdst=5 src0=257 vsrc1=2",
     ADD "ok\t01050a02\tvdst=5 src0=257 vsrc1=2" EXAMPLE_OF_SUB "mnemonic=v_sub_f32"},
    {WF_VERDICT_AGREE, "", SHOWS("gfx900", "00008abf", "mnemonic=s_barrier"),
     SHOWS("gfx900", "00008abf", "error=unimplemented")},
    // A dialect is declared.
    {WF_VERDICT_PARTIAL, "dialect", ADD "ok\t01050a02\tv_add_f32 %5, %1, %2",
     ADD "ok\t01050a02\tv_sub_f32 %5, %1, %2"},
    {WF_VERDICT_SPELLING, "", ADD "ok\t01050a02\tv_add_f32 v5, v1, v2",
     ADD "ok\t01050a02\tv_add_f32 %5, %1, %2\n" ASM "v_add_f32 %5, %1, %2\tok\t01050a02\t"},
    // What a reply in fields must give.
    {WF_VERDICT_AGREE, "omit=vsrc1", ADD_FIELDS(""), ADD_FIELDS("vsrc1=v3")},
    {WF_VERDICT_AGREE, "omit=vop2.*", ADD_FIELDS(""), READ2("")},
    {WF_VERDICT_AGREE, "", ADD_FIELDS("vsrc1=v2 clamp=0 row_mask=15"), ADD_FIELDS("vsrc1=v2 clamp=1")},
    {WF_VERDICT_AGREE, "", READ2("offset0=1 offset1=2"), READ2("offset0=1")},
    {WF_VERDICT_AGREE, "", SDWA("src0=s1"), SDWA("src0=1")},
    {WF_VERDICT_AGREE, "", HIGH("vdst=v4.h"), HIGH("vdst=v4")},
    {WF_VERDICT_AGREE, "",
     SHOWS("gfx700", "ff0c04c045230100",
           "mnemonic=s_load_dword sdata=s8 sbase=s[12:] offset=255 literal=0x12345"),
     SHOWS("gfx700", "ff0c04c045230100", "mnemonic=s_load_dword sdata=s8 sbase=s[12:] offset=255")},
    {WF_VERDICT_AGREE, "", HIGH("vdst=v[4].h"), HIGH("vdst=v132.h")},
    {WF_VERDICT_AGREE, "", DPP8("dpp8=0 fi=1"), DPP8("dpp8=0")},
    {WF_VERDICT_AGREE, "", DPP8("dpp8=0 escape=234"), DPP8("escape=234")},
    {WF_VERDICT_AGREE, "", EXPORT("c10800f804000000", "1"), EXPORT("c30800f804000000", "3")},
    {WF_VERDICT_AGREE, "", DOUBLE("0x3ff0000000000000"), DOUBLE("0x3f800000")},
    // The assembler of a dialect is excused for one operand at a time.
    {WF_VERDICT_PARTIAL, "dialect",
     IN_DIALECT("v_mad_f32 v4, v8, |1.0|, v12 clamp", "0480c1d108e53104", "v_mad_f32 v4, v8, 1.0, v12 clamp"),
     IN_DIALECT("v_mad_f32 v4, |v8|, 1.0, v12 clamp", "0480c1d108e53104",
                "v_mad_f32 v4, v8, 1.0, v12 clamp")},
    {WF_VERDICT_PARTIAL, "dialect",
     IN_DIALECT("v_rcp_f64 v[4:5], 0x123400000000", "ff4a087e34120000", "v_rcp_f64 v[4:5], 0x1234"),
     IN_DIALECT("v_mov_b32 v4, 0x123400000000", "ff02087e34120000", "v_mov_b32 v4, 0x1234")},
    {WF_VERDICT_PARTIAL, "dialect", IN_DIALECT("v_add_f32 v5, v1, v2", "01050a02", "v_add_f32 v5, v1, v3"),
     IN_DIALECT("v_add_f32 v5, v1, v5", "01050a02", "v_add_f32 v5, v1, v3")},
};

static void each_excuse_fails_a_neighbouring_wrong_answer(void **state) {
  for (size_t i = 0; i < WF_COUNT(neighbours); i++) {
    const char *offers = neighbours[i].offers, *name = strcmp(offers, "llvm") ? "mine" : "llvm";
    wf_judgement right = judge_script(neighbours[i].right, name, offers, (wf_judge){0}),
                 wrong = judge_script(neighbours[i].wrong, name, offers, (wf_judge){0});
    if (right.verdict != neighbours[i].verdict || right.is_finding)
      fail_msg("%s: %s", neighbours[i].right, wf_verdict_name(right.verdict));
    if (!wrong.is_finding) fail_msg("%s: %s", neighbours[i].wrong, wf_verdict_name(wrong.verdict));
  }
}

static void a_case_file_is_expected_as_it_is_written(void **state) {
  const char *const rows[] = {"asm\tgfx1100\t-\tv_add_f16_e32 v3, v5, v7\t" REFUSED,
                              DIS("gfx1030", "0000a2bf") REFUSED, DIS("gfx1030", "0000d2d40c010100") REFUSED,
                              SHOWS("gfx900", "000001d101040000", "v_add_f32 v0, s1, s2")};
  for (size_t i = 0; i < WF_COUNT(rows); i++) {
    assert_true(judge_script(rows[i], WF_CASE_FILE_NAME, "", (wf_judge){wf_open_builtin()}).is_finding);
    assert_false(judge_script(rows[i], "recorded", "", (wf_judge){wf_open_builtin()}).is_finding);
  }
}

static void a_valid_row_that_names_no_mode_may_be_answered_in_either(void **state) {
  const char *const features[] = {"-", "+real-true16"};
  for (size_t i = 0; i < WF_COUNT(features); i++) {
    wf_case one = {WF_ASM, wf_machine_named(wf_span_of("gfx1200"), wf_span_of(features[i])),
                   wf_span_of("v_add_f16 v3, v5, v7")};
    wf_judge judge = {wf_open_expectations(), wf_open_expectations()};
    wf_arena arena = {0};
    wf_judgement result;
    wf_expect(judge.reference, &one, &(wf_answer){WF_STATUS_OK, {"\x05\x0f\x06\x64", 4}});
    wf_judge_answers(&judge, &one, &(wf_answer){WF_STATUS_REJECT}, 1, WF_REASSEMBLE_ALL, &result, &arena);
    assert_int_equal(result.verdict, i ? WF_VERDICT_REJECTS : WF_VERDICT_CONTESTED);
    wf_subject_close(judge.subject), wf_subject_close(judge.reference), wf_arena_free(&arena);
  }
}

static void a_misreading_has_one_impact_with_an_assembler_or_without(void **state) {
#define MISREAD ADD "ok\t01050a02\tv_add_f32_e32 s5, v1, v2"
  const char *const rows[] = {MISREAD, MISREAD "\n" ASM "v_add_f32_e32 s5, v1, v2\t" REFUSED};
  for (size_t i = 0; i < WF_COUNT(rows); i++) {
    wf_judgement result = judge_rows(rows[i], true, false);
    assert_int_equal(wf_worst_impact(&result), WF_MISREADS);
  }
}

static void a_renaming_is_mild_if_it_is_consistent_and_hides_nothing(void **state) {
#define PLUS SHOWS("gfx900", "08190802", "v_plus_f32 v4, v8, v12")
  wf_judgement renamed = judge_rows(PLUS, true, false),
               shared = judge_rows(PLUS EXAMPLE_OF_SUB "v_plus_f32 v4, v8, v12", true, false),
               foreign = judge_rows(SHOWS("gfx900", "08190802", "v_fmac_f32 v4, v8, v12"), true, false),
               misread = judge_rows(ADD "ok\t01050a02\tv_plus_f32 v5, v1, v3\n" PLUS, true, false);
  assert_true(renamed.verdict == WF_VERDICT_RENAMED && renamed.is_finding &&
              wf_worst_impact(&renamed) == WF_LENIENT);
  assert_true(wf_worst_impact(&shared) == WF_MISREADS && wf_worst_impact(&foreign) == WF_MISREADS);
  assert_true(misread.verdict == WF_VERDICT_MEANING && misread.differences.count == 2);
}

static void a_wrong_length_or_a_stray_word_hides_no_other_fault(void **state) {
  const char *const rows[] = {ADD "ok\t0105\tv_add_f32_e32 v5, v1, v3",
                              ADD "ok\t01050a02\tv_add_f32_e32 v5, v1, v3 foo",
                              ADD "ok\t01050a02\tv_add_f32_e32 v5, ?, v3"};
  for (size_t i = 0; i < WF_COUNT(rows); i++) {
    wf_differences all = judge_rows(rows[i], true, false).differences;
    assert_int_equal(all.count, 2);
    assert_string_equal(all.items[1].field, "vsrc1");
  }
}

static void a_wrong_mnemonic_hides_no_lost_operand(void **state) {
  wf_differences all =
      judge_rows(ADD "ok\t01050a02\tmnemonic=v_sub_f32 vdst=v5 src0=v1", true, false).differences;
  assert_true(all.count == 2 && all.items[0].wrong == WF_WRONG_OPCODE && all.items[1].wrong == WF_NOT_GIVEN);
}

static void the_fill_of_another_release_is_no_second_fault(void **state) {
  const char *row = "asm\tgfx1100\t-\tv_add_f32_e64 v0, v1, v2\tok\t000003d501070202\t";
  wf_differences all = judge_rows(row, true, false).differences;
  assert_true(all.count == 1 && !strcmp(all.items[0].field, "src1"));
}

static void strict_makes_a_finding_of_spelling(void **state) {
  const char *row = ADD "ok\t01050a02\tv_add_f32 v5, v1, v2";
  assert_false(judge_rows(row, true, false).is_finding);
  assert_true(judge_rows(row, true, true).is_finding);
}

static void a_reference_that_contradicts_itself_is_no_witness(void **state) {
#define WRONG ADD "ok\t01050a02\tv_sub_f32 v5, v1, v2\n" ASM "v_sub_f32 v5, v1, v2\t"
  assert_int_equal(judge_rows(WRONG "ok\t01050a02\t", false, false).verdict, WF_VERDICT_MEANING);
  assert_int_equal(judge_rows(WRONG "ok\t01050a04\t", false, false).verdict, WF_VERDICT_REFERENCE_FAULT);
  assert_int_equal(judge_rows(WRONG "reject\t-\t", false, false).verdict, WF_VERDICT_REFERENCE_FAULT);
  assert_int_equal(judge_rows(ADD "crash\t-\t", false, false).verdict, WF_VERDICT_REFERENCE_FAULT);
}

static bool departs(const char *cpu, const char *statement, wf_answer answer) {
  return wf_departure_with(
      &(wf_case){WF_ASM, wf_machine_named(wf_span_of(cpu), (wf_span){0}), wf_span_of(statement)}, &answer);
}

static void a_departure_holds_however_it_is_spaced(void **state) {
  const wf_answer refusal = {WF_STATUS_REJECT};
  assert_true(departs("gfx1200", "s_load_b96\tttmp[0:2]\t,s[12:13] ,0", refusal));
  assert_false(departs("gfx1200", "s_load_b96\ts[0:2]\t,s[12:13] ,0", refusal));
}

static void a_departure_holds_with_a_comma_before_a_modifier(void **state) {
  const wf_answer refusal = {WF_STATUS_REJECT};
  assert_true(departs("gfx900", "v_cndmask_b32_dpp v4, v8, v12, quad_perm:[3,2,1,0], row_mask:0xf", refusal));
  assert_false(departs("gfx900", "v_cndmask_b32_dpp v4, v8, v12, vcc, quad_perm:[3,2,1,0]", refusal));
}

static void a_departure_excuses_the_answer_that_llvm_gives_and_no_other(void **state) {
  const char *statement = "s_nop 0x12345"; // LLVM drops the high bits
  assert_true(departs("gfx900", statement, (wf_answer){WF_STATUS_OK, {"\x45\x23\x80\xbf", 4}}));
  assert_false(departs("gfx900", statement, (wf_answer){WF_STATUS_OK, {"\x45\x23\x81\xbf", 4}}));
}

static void a_finding_does_not_depend_on_what_the_breaker_spares(void **state) {
  wf_judge judge = {wf_subject_open("pipe:printf 'wavefuzz-pipe 1\\town\\t1\\n'; "
                                    "sed -u 's/^dis.*/ok\\t010080bf\\ts_nop oops/; t; s/.*/reject\\t-\\tno/'",
                                    5),
                    wf_subject_open("builtin", 5)};
  const wf_machine *machine = wf_machine_named(wf_span_of("gfx900"), wf_span_of("-"));
  const wf_case bytes = {WF_DIS, machine, {"\x01\x00\x80\xbf", 4}},
                text = {WF_ASM, machine, wf_span_of("s_nop ?")};
  wf_breaker breakers[] = {{0}, {.allowance = 1}, {.most_hangs = 1}};
  wf_arena arena = {0};
  for (wf_breaker *each = breakers; each < breakers + WF_COUNT(breakers); each++) {
    wf_judgement judgement;
    wf_breaker_note(each, &text, &(wf_answer){WF_STATUS_HANG}, 2);
    judge.limits.breaker = each;
    wf_judge_cases(&judge, &bytes, 1, WF_REASSEMBLE_ALL, NULL, &judgement, &arena);
    assert_int_equal(judgement.verdict, WF_VERDICT_UNASSEMBLABLE);
    wf_breaker_free(each);
  }
  wf_arena_free(&arena);
  wf_subject_close(judge.subject), wf_subject_close(judge.reference);
}

// A stop cannot be taken back, so this test comes last.
static void an_owed_question_outlasts_the_stop_but_not_the_overtime(void **state) {
  wf_subject *subject = wf_subject_open("pipe:printf 'wavefuzz-pipe 1\\town\\t1\\n'; "
                                        "sed -u '/s_sleep/d; s/.*/reject\\t-\\tno/'",
                                        1e6);
  const wf_machine *machine = wf_machine_named(wf_span_of("gfx900"), wf_span_of("-"));
  const wf_case answered = {WF_ASM, machine, wf_span_of("s_nop 1")},
                ignored = {WF_ASM, machine, wf_span_of("s_sleep 1")};
  wf_answer answer;
  wf_arena arena = {0};
  wf_stop_asking_at(wf_seconds());
  wf_allow_overtime(1e6);
  wf_ask(subject, &answered, 1, &answer, &arena);
  assert_int_equal(answer.status, WF_STATUS_STOPPED);
  wf_ask_owed(subject, wf_usual_limits(subject), &answered, 1, &answer, &arena);
  assert_int_equal(answer.status, WF_STATUS_REJECT);
  wf_allow_overtime(0.3);
  wf_ask_owed(subject, wf_usual_limits(subject), &ignored, 1, &answer, &arena);
  assert_int_equal(answer.status, WF_STATUS_STOPPED);
  wf_arena_free(&arena);
  wf_subject_close(subject);
}

// Cases are looked up by a hash whose seed is their target and verb.
static void near_cases_of_near_targets_have_different_hashes(void **state) {
  wf_map seen = {0};
  for (uint64_t seed = 0; seed < 256; seed++)
    for (uint64_t low = 0; low < 256; low++)
      for (uint64_t high = 0; high < 4; high++) {
        uint64_t input = low << 32 | high << 24 | UINT64_C(0xd8);
        assert_true(wf_map_add(&seen, wf_hash((wf_span){(char *)&input, sizeof input}, seed)));
      }
  wf_map_free(&seen);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(gives_each_verdict_with_its_difference),
      cmocka_unit_test(a_departure_excuses_the_answer_that_llvm_gives_and_no_other),
      cmocka_unit_test(near_cases_of_near_targets_have_different_hashes),
      cmocka_unit_test(a_departure_holds_however_it_is_spaced),
      cmocka_unit_test(a_departure_holds_with_a_comma_before_a_modifier),
      cmocka_unit_test(a_wrong_length_or_a_stray_word_hides_no_other_fault),
      cmocka_unit_test(each_excuse_fails_a_neighbouring_wrong_answer),
      cmocka_unit_test(a_case_file_is_expected_as_it_is_written),
      cmocka_unit_test(a_valid_row_that_names_no_mode_may_be_answered_in_either),
      cmocka_unit_test(a_misreading_has_one_impact_with_an_assembler_or_without),
      cmocka_unit_test(a_renaming_is_mild_if_it_is_consistent_and_hides_nothing),
      cmocka_unit_test(a_wrong_mnemonic_hides_no_lost_operand),
      cmocka_unit_test(the_fill_of_another_release_is_no_second_fault),
      cmocka_unit_test(a_finding_does_not_depend_on_what_the_breaker_spares),
      cmocka_unit_test(strict_makes_a_finding_of_spelling),
      cmocka_unit_test(a_reference_that_contradicts_itself_is_no_witness),
      cmocka_unit_test(an_owed_question_outlasts_the_stop_but_not_the_overtime)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
