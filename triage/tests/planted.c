// A plug-in that is the core with faults planted in it. WF_PLANTED lists the ones that are on, with commas.
// Each is a row: where it strikes, and what it does there. If WF_PLANTED_CLOCKS names a file with a double
// for each row, a fault does no harm: the time at which it would first have changed an answer is written
// there.
#include <fcntl.h>
#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>

#include "isa/isa.h"
#include "oracles/wavefuzz_plugin.h"

// A fault of the assembler shows as `roundtrip` or `unassemblable` when bytes are replayed, and a search
// names it as the case of `asm` that it is.
#define ANY (-1)
#define NOT_PLAIN (-2) // the field is not at its initial value
#define UPPER (-3)     // its top bit is set

typedef enum { DIS, ASM, UNDEFINED, ILLEGAL } side; // the last two are of the decoder and the assembler

typedef enum {
  ABORT,
  SPIN,
  REFUSE,
  TAKE,
  SHORTEN,
  LENGTHEN,
  RESET,
  FLIP,
  SWAP,
  RENAME,
  GARBLE,
  MISREAD,
  RESPELL
} harm;

typedef struct {
  const char *name, *kind;
  side side;
  harm harm;
  const char *where; // a pattern for the mnemonic, or a format, or `=` and an encoding
  const char *field;
  long value;
  const char *with; // the other field, the other mnemonic, or a rule
} fault;

// clang-format off
static const fault faults[] = {
  {"crash-one-value",      "crash",         DIS,       ABORT,    "v_med3_f32",     "src2",    0xf3},
  {"crash-one-opcode",     "crash",         DIS,       ABORT,    "s_bcnt1_i32_b64"},
  {"crash-format",         "crash",         DIS,       ABORT,    "MTBUF"},
  {"crash-modifier",       "crash",         DIS,       ABORT,    "DS",             "gds",     1},
  {"crash-assembler",      "crash",         ASM,       ABORT,    "s_sendmsg",      "simm16",  2},
  {"hang-one-value",       "hang",          DIS,       SPIN,     "s_lshl_b32",     "sdst",    0x7c},
  {"hang-one-opcode",      "hang",          DIS,       SPIN,     "ds_swizzle_b32"},
  {"accepts-opcodes",      "accepts",       UNDEFINED, TAKE,     "SOP1"},
  {"accepts-register",     "accepts",       UNDEFINED, TAKE,     "*",              "ssrc1",   0xd8},
  {"accepts-dpp-control",  "accepts",       UNDEFINED, TAKE,     "*",              "dpp_ctrl", 0x131},
  {"accepts-constant-bus", "accepts",       ILLEGAL,   TAKE,     "*",              NULL,      ANY, "constant_bus"},
  {"accepts-misaligned",   "accepts",       ILLEGAL,   TAKE,     "SMEM",           NULL,      ANY, "sgpr_alignment"},
  {"rejects-one-value",    "rejects",       DIS,       REFUSE,   "v_alignbit_b32", "vdst",    77},
  {"rejects-opcodes",      "rejects",       DIS,       REFUSE,   "s_cmpk_*"},
  {"rejects-form",         "rejects",       DIS,       REFUSE,   "=SDWA"},
  {"rejects-modifier",     "rejects",       DIS,       REFUSE,   "MIMG",           "lwe",     1},
  {"rejects-assembler",    "rejects",       ASM,       REFUSE,   "MUBUF",          "idxen",   1},
  {"length-literal",       "length",        DIS,       SHORTEN,  "SOPC",           "ssrc1",   255},
  {"length-one-opcode",    "length",        DIS,       SHORTEN,  "v_madak_f32"},
  {"length-format",        "length",        DIS,       LENGTHEN, "VINTRP"},
  {"garbled-one-value",    "unassemblable", DIS,       GARBLE,   "s_mul_i32",      "ssrc0",   0x65},
  {"garbled-modifier",     "unassemblable", DIS,       GARBLE,   "=FLAT",          "slc",     1},
  {"garbled-format",       "unassemblable", DIS,       GARBLE,   "EXP"},
  {"lossy-everywhere",     "lossy",         DIS,       RESET,    "*",              "clamp",   NOT_PLAIN},
  {"lossy-one-opcode",     "lossy",         DIS,       RESET,    "v_ldexp_f32",    "omod",    NOT_PLAIN},
  {"lossy-format",         "lossy",         DIS,       RESET,    "VOP3P",          "neg_hi",  NOT_PLAIN},
  {"lossy-one-value",      "lossy",         DIS,       RESET,    "=DPP",           "bank_mask", 5},
  {"meaning-one-value",    "meaning",       DIS,       FLIP,     "v_bfe_u32",      "src1",    256 + 201},
  {"meaning-upper-half",   "meaning",       DIS,       FLIP,     "DS",             "addr",    UPPER},
  {"meaning-opcode",       "meaning",       DIS,       RENAME,   "s_xor_b32",      NULL,      ANY, "s_xnor_b32"},
  {"meaning-swap",         "meaning",       DIS,       SWAP,     "s_cmp_*_i32",    "ssrc0",   ANY, "ssrc1"},
  {"meaning-assembler",    "meaning",       ASM,       FLIP,     "v_sad_u8",       "vdst",    UPPER},
  {"roundtrip-opcode",     "roundtrip",     ASM,       MISREAD,  "s_not_b32",      "sdst"},
  {"roundtrip-format",     "roundtrip",     ASM,       MISREAD,  "SCRATCH",        "offset"},
  {"spelling",             "",              DIS,       RESPELL,  "*"},
};
// clang-format on

#define COUNT (sizeof faults / sizeof *faults)

static bool is_on[COUNT];
static double *clocks;

__attribute__((constructor)) static void read_list(void) {
  char list[4096], name[64];
  (void)snprintf(list, sizeof list, ",%s,", getenv("WF_PLANTED") ? getenv("WF_PLANTED") : "");
  for (size_t i = 0; i < COUNT; i++)
    is_on[i] = snprintf(name, sizeof name, ",%s,", faults[i].name) && strstr(list, name);
  const char *path = getenv("WF_PLANTED_CLOCKS");
  if (path)
    clocks = mmap(NULL, COUNT * sizeof *clocks, PROT_READ | PROT_WRITE, MAP_SHARED,
                  open(path, O_RDWR | O_CLOEXEC), 0);
  if (clocks == MAP_FAILED) abort();
}

static bool is_armed(const fault *fault) {
  return is_on[fault - faults] && !(clocks && clocks[fault - faults] > 0);
}

static bool find_field(const wf_unit *unit, const char *name, size_t *index, wf_field *out) {
  for (*index = 0; *index < wf_field_count(unit); ++*index) {
    wf_field_peek(unit, *index, out);
    if (!strcmp(out->name, name)) return true;
  }
  return false;
}

static bool strikes(const fault *fault, const wf_unit *unit) {
  size_t index = 0;
  wf_field field;
  if (*fault->where == '='
          ? strcmp(fault->where + 1, wf_encoding(unit)) != 0
          : strcmp(fault->where, wf_format(unit)) != 0 && fnmatch(fault->where, wf_mnemonic(unit), 0))
    return false;
  if (fault->side == ILLEGAL) return wf_rule(unit) && !strcmp(wf_rule(unit), fault->with);
  if (!fault->field) return true;
  if (!find_field(unit, fault->field, &index, &field)) return false;
  return fault->value == ANY || fault->harm == MISREAD ||
         (fault->value == NOT_PLAIN ? field.value != field.initial
          : fault->value == UPPER   ? field.value > field.mask / 2
                                    : field.value == (uint64_t)fault->value);
}

// A change that would make it another kind of fault is not made.
static void change(const fault *fault, wf_unit *unit) {
  wf_unit changed;
  size_t index = 0, other = 0;
  wf_field field, second;
  wf_copy(&changed, unit);
  if (!find_field(unit, fault->field, &index, &field)) return;
  wf_outcome outcome = wf_field_set(&changed, index, fault->harm == RESET ? field.initial : field.value ^ 1);
  if (fault->harm == SWAP && find_field(unit, fault->with, &other, &second)) {
    uint8_t bytes[WF_MAX_BYTES];
    size_t size = wf_encode(unit, bytes);
    wf_field_write(unit, index, second.value, bytes);
    wf_field_write(unit, other, field.value, bytes);
    outcome = wf_decode(&unit->target, bytes, size, &changed);
  }
  if (outcome == WF_VALID) wf_copy(unit, &changed);
}

// Returns false where a fault is only timed.
static bool is_let_loose(const fault *fault, const wf_unit *unit) {
  if (!clocks) return true;
  wf_unit changed;
  wf_copy(&changed, unit);
  bool is_change =
      fault->harm == RESET || fault->harm == FLIP || fault->harm == SWAP || fault->harm == MISREAD;
  if (is_change) change(fault, &changed);
  struct timespec now;
  if (!(is_change && wf_same(unit, &changed)) && !clock_gettime(CLOCK_MONOTONIC, &now))
    clocks[fault - faults] = (double)now.tv_sec + (double)now.tv_nsec / 1e9;
  return false;
}

// Returns false if the answer is a refusal.
static bool do_harm(const fault *fault, wf_unit *unit, wf_plugin_reply *reply) {
  if (fault->harm == ABORT) abort();
  for (volatile bool spins = fault->harm == SPIN; spins;) continue;
  if (fault->harm == RESET || fault->harm == FLIP || fault->harm == SWAP) change(fault, unit);
  reply->size += fault->harm == LENGTHEN ? 4 : 0;
  reply->size -= fault->harm == SHORTEN ? 4 : 0;
  return fault->harm != REFUSE;
}

// Upper case, blanks, and brackets around single registers.
static void respell(char *text, size_t room) {
  char own[WF_MAX_TEXT], *to = text;
  (void)snprintf(own, sizeof own, "%s", text);
  const char *at = own;
  for (; *at && *at != ' '; at++) *to++ = (char)(*at >= 'a' && *at <= 'z' ? *at - 'a' + 'A' : *at);
  for (; *at && to < text + room - 16; at++) {
    size_t digits = *at == 'v' && at[-1] == ' ' ? strspn(at + 1, "0123456789") : 0;
    if (digits && at[1 + digits] != '.') {
      to += snprintf(to, 16, "v[%#lx]", strtoul(at + 1, NULL, 10));
      at += digits;
    } else {
      to += snprintf(to, 16, *at == ',' ? " ," : "%c", *at);
    }
  }
  *to = 0;
}

static void harm_text(const fault *fault, const wf_unit *unit, wf_plugin_reply *reply) {
  char own[WF_MAX_TEXT];
  (void)snprintf(own, sizeof own, "%s", reply->text);
  if (fault->harm == RENAME)
    (void)snprintf(reply->text, reply->text_room, "%s%s", fault->with, own + strlen(wf_mnemonic(unit)));
  if (fault->harm == GARBLE) (void)snprintf(reply->text, reply->text_room, "%s garbage", own);
  if (fault->harm == RESPELL) respell(reply->text, reply->text_room);
}

static bool open_target(const char *cpu, const char *features, wf_target *out) {
  static char known[2][200];
  static wf_target target;
  static bool good;
  if (strcmp(known[0], cpu) != 0 || strcmp(known[1], features) != 0)
    good = wf_target_open(&target, cpu, features, NULL);
  (void)snprintf(known[0], sizeof known[0], "%s", cpu);
  (void)snprintf(known[1], sizeof known[1], "%s", features);
  *out = target;
  return good;
}

static wf_plugin_status take_undefined(const wf_target *target, const uint8_t *bytes, size_t size,
                                       wf_plugin_reply *reply) {
  wf_unit unit;
  for (const fault *each = faults; each < faults + COUNT; each++) {
    if (!is_armed(each) || each->side != UNDEFINED) continue;
    if (wf_decode_nearest(target, bytes, size, &unit) != (each->field ? WF_DEFECT_FIELD : WF_DEFECT_OPCODE) ||
        !strikes(each, &unit) || unit.size > size || !is_let_loose(each, &unit))
      continue;
    reply->size = unit.size;
    (void)snprintf(reply->text, reply->text_room, "something");
    return WF_PLUGIN_OK;
  }
  return WF_PLUGIN_REJECT;
}

static wf_plugin_status decode(const char *cpu, const char *features, const uint8_t *bytes, size_t size,
                               wf_plugin_reply *reply) {
  wf_target target;
  wf_unit unit, own;
  if (!open_target(cpu, features, &target)) return WF_PLUGIN_UNSUPPORTED;
  wf_outcome outcome = wf_decode(&target, bytes, size, &own);
  if (outcome > WF_ILLEGAL) return take_undefined(&target, bytes, size, reply);
  wf_copy(&unit, &own);
  reply->size = unit.size;
  const fault *struck[COUNT];
  size_t count = 0;
  for (const fault *each = faults; each < faults + COUNT && outcome == WF_VALID; each++)
    if (is_armed(each) && each->side == DIS && strikes(each, &own) && is_let_loose(each, &own))
      struck[count++] = each;
  for (size_t i = 0; i < count; i++)
    if (!do_harm(struck[i], &unit, reply)) return WF_PLUGIN_REJECT;
  (void)wf_print(&unit, reply->text);
  for (size_t i = 0; i < count; i++) harm_text(struck[i], &unit, reply);
  return outcome == WF_VALID ? WF_PLUGIN_OK : WF_PLUGIN_ILLEGAL;
}

// The core's parser leaves the last unit that it tried, which is whole where only a rule stood in the way.
static wf_plugin_status assemble(const char *cpu, const char *features, const char *text,
                                 wf_plugin_reply *reply) {
  wf_target target;
  wf_unit unit, own;
  wf_error error;
  if (!open_target(cpu, features, &target)) return WF_PLUGIN_UNSUPPORTED;
  (void)wf_example(&target, 0, &own); // for when it tries none
  wf_assembly result = wf_parse(&target, text, strlen(text), NULL, &own, &error);
  if (result == WF_NEEDS_RELOCATION) return WF_PLUGIN_UNSUPPORTED;
  bool takes = result == WF_ASSEMBLED;
  bool is_whole = !takes && !strstr(error.message, "instruction") && wf_rule(&own) &&
                  !strcmp(error.message, wf_rule_text(&own));
  wf_copy(&unit, &own);
  for (const fault *each = faults; each < faults + COUNT; each++) {
    if (!is_armed(each) || each->side != (result == WF_ASSEMBLED ? ASM : ILLEGAL) ||
        !(result == WF_ASSEMBLED || is_whole) || !strikes(each, &own) || !is_let_loose(each, &own))
      continue;
    takes = do_harm(each, &unit, reply);
    if (each->harm == MISREAD) change(each, &unit);
    if (!takes) break;
  }
  (void)snprintf(reply->text, reply->text_room, "%s",
                 takes                    ? ""
                 : result == WF_ASSEMBLED ? "planted"
                                          : error.message);
  if (takes) reply->size = wf_encode(&unit, reply->bytes);
  return takes ? WF_PLUGIN_OK : WF_PLUGIN_REJECT;
}

const wf_plugin wavefuzz_plugin = {WF_PLUGIN_ABI, "planted", "1", decode, assemble};
