#include "isa/source/assembler.h"

typedef bool handler(assembler *state, unsigned argument);

static bool refuse_in_code(assembler *state) {
  return wf_lex_fail(&state->lexer, WF_REASON(unknown_directive, "this directive is not supported in code"));
}

bool wf_source_skip_line(assembler *state, unsigned unused) {
  (void)unused;
  wf_lex_from(&state->lexer, state->lexer.end);
  return true;
}

static bool skip_data_with_names(assembler *state) {
  return wf_source_use_names(state, 0) && wf_source_skip_data(state);
}

// Its size depends on its value.
static bool leb128(assembler *state, unsigned argument) {
  (void)argument;
  return wf_source_is_in_code(state) ? refuse_in_code(state) : skip_data_with_names(state);
}

static bool doubt_names(assembler *state, unsigned argument) {
  return (void)argument, wf_source_doubt_names(state);
}

// The directive came with version 4. Any later version is taken, since none has changed the code.
static bool code_object_version(assembler *state, unsigned argument) {
  (void)argument;
  int64_t version = 0;
  if (!wf_read_bounded(&state->lexer, 4, UINT32_MAX, "a code object's version", &version)) return false;
  if (state->listening && state->listening->version_listener)
    state->listening->version_listener(state->listening->context, (uint32_t)version);
  return true;
}

static bool assign(assembler *state, unsigned argument) { return wf_source_assign(state, (char)argument); }

static bool assign_once(assembler *state, unsigned argument) {
  const wf_lexer before = state->lexer;
  const source_name *symbol = wf_source_read_symbol(state);
  if (!symbol) return false;
  state->lexer = before;
  return symbol->defined_in == state->pass
             ? wf_lex_fail(&state->lexer, WF_REASON(redefined_symbol, "this symbol is already defined"))
             : assign(state, argument);
}

static bool raise_error(assembler *state, unsigned argument) {
  (void)argument;
  return wf_lex_fail(&state->lexer, WF_REASON(error_directive, "the source raises an error here"));
}

static bool end_file(assembler *state, unsigned argument) {
  return state->ended = wf_source_skip_line(state, argument);
}

static bool target(assembler *state, unsigned argument) {
  return (void)argument, wf_source_check_target(state);
}
static bool descriptor(assembler *state, unsigned argument) {
  return (void)argument, wf_source_begin_descriptor(state);
}

static bool reloc(assembler *state, unsigned argument) {
  (void)argument;
  return wf_source_read_reloc(state);
}

static bool usual_section(assembler *state, unsigned argument) {
  static const char *const names[] = {".text", ".data", ".bss", ".rodata", ".tdata", ".tbss"};
  return wf_source_enter_usual_section(state, names[argument]);
}

// ---- Data ----

static bool emit_number(assembler *state, uint64_t value, size_t size, uint64_t count) {
  uint8_t bytes[8];
  for (size_t i = 0; i < sizeof bytes; i++) bytes[i] = (uint8_t)(value >> 8 * i);
  return wf_source_emit(state, bytes, size, count);
}

bool wf_source_fits(int64_t value, unsigned size) {
  return size >= 8 || (value < INT64_C(1) << 8 * size && value >= -(INT64_C(1) << (8 * size - 1)));
}

static bool numbers(assembler *state, unsigned size) {
  wf_lexer *lexer = &state->lexer;
  for (bool more = lexer->kind != TOKEN_END; more; more = wf_lex_skip(lexer, ',')) {
    const char *at = lexer->start;
    wf_value value;
    bool in_code = wf_source_is_in_code(state);
    state->lenient = !in_code || state->options->data_listener;
    bool is_read = wf_read_expression(lexer, &value);
    if (is_read && (value.external || value.labels) && in_code)
      is_read = wf_source_relocate_data(state, at, size);
    state->lenient = false;
    if (!is_read ||
        (!in_code && wf_source_reports_data(state) && !wf_source_read_datum(state, at, size, &value)))
      return false;
    if (value.external || value.labels) value.number = 0; // a linker's to fill
    bool is_provisional = value.deferred && state->unsettled;
    if (!is_provisional && !wf_source_fits(value.number, size))
      return wf_lex_fail_at(lexer, at, WF_REASON(out_of_range, "this value does not fit"));
    if (!emit_number(state, (uint64_t)value.number, size, 1)) return false;
  }
  return true;
}

static bool floats(assembler *state, unsigned size) {
  wf_lexer *lexer = &state->lexer;
  do {
    bool negative = wf_lex_skip(lexer, '-');
    if (lexer->kind != TOKEN_FLOAT && lexer->kind != TOKEN_INTEGER)
      return wf_lex_fail(lexer, WF_REASON(expected_number, "expected a number"));
    union {
      double wide;
      float narrow;
      uint64_t wide_bits;
      uint32_t narrow_bits;
    } value = {.wide_bits = lexer->value};
    if (lexer->kind == TOKEN_INTEGER) value.wide = (double)lexer->value;
    if (negative) value.wide = -value.wide;
    float narrow = lexer->kind == TOKEN_INTEGER ? (float)lexer->value : lexer->single;
    if (size == 4) value.narrow = negative ? -narrow : narrow;
    if (!emit_number(state, size == 4 ? value.narrow_bits : value.wide_bits, size, 1)) return false;
    wf_lex_next(lexer);
  } while (wf_lex_skip(lexer, ','));
  return true;
}

// Reads what follows a backslash. The closing quote stops it.
static uint8_t read_escape(const char **at) {
  static const char letters[] = "bfnrt", codes[] = "\b\f\n\r\t", digits[] = "0123456789abcdef";
  unsigned base = (**at | 0x20) == 'x' ? 16 : 8, value = 0, count = 0;
  *at += base == 16;
  for (const char *digit = NULL;
       (base == 16 || count < 3) && (digit = memchr(digits, **at > '9' ? **at | 0x20 : **at, base));
       ++*at, count++)
    value = (value * base + (unsigned)(digit - digits)) & 0xff;
  if (count || base == 16) return (uint8_t)value;
  const char *letter = memchr(letters, *(*at)++, sizeof letters - 1);
  return (uint8_t)(letter ? codes[letter - letters] : (*at)[-1]);
}

static bool strings(assembler *state, unsigned terminated) {
  wf_lexer *lexer = &state->lexer;
  do {
    if (lexer->kind != TOKEN_STRING)
      return wf_lex_fail(lexer, WF_REASON(expected_string, "expected a string"));
    for (const char *at = lexer->start + 1; at < lexer->start + lexer->length - 1;) {
      uint8_t byte = (uint8_t)*at++;
      if (!emit_number(state, byte == '\\' ? read_escape(&at) : byte, 1, 1)) return false;
    }
    if (!emit_number(state, 0, 1, terminated)) return false;
    wf_lex_next(lexer);
  } while (wf_lex_skip(lexer, ','));
  return true;
}

// Reads `, NUMBER`, where the number or both may be left out.
static bool read_further(wf_lexer *lexer, int64_t least, int64_t most, int64_t *out) {
  if (!wf_lex_skip(lexer, ',') || lexer->kind == ',' || lexer->kind == TOKEN_END) return true;
  return wf_read_bounded(lexer, least, most, "this directive", out);
}

static bool fill(assembler *state, unsigned has_size) {
  wf_lexer *lexer = &state->lexer;
  const char *at = lexer->start;
  int64_t count = 0, size = 1, value = 0;
  if (!wf_read_bounded(lexer, 0, INT64_MAX, "a count", &count) ||
      (has_size && !read_further(lexer, 0, 8, &size)) || !read_further(lexer, INT64_MIN, INT64_MAX, &value))
    return false;
  return emit_number(state, (uint32_t)value, (size_t)size, (uint64_t)count) ||
         wf_lex_fail_at(lexer, at, lexer->fault.reason);
}

#define BY_POWER 16 // with the size of the filler, in the argument of `align`

// Code is padded with s_nop 0 unless a filler is given.
static bool align(assembler *state, unsigned argument) {
  wf_lexer *lexer = &state->lexer;
  const char *at = lexer->start;
  int64_t amount = 0, filler = INT64_MAX, most = INT64_MAX;
  if (!wf_read_bounded(lexer, 0, argument & BY_POWER ? 30 : 1 << 30, "an alignment", &amount) ||
      !read_further(lexer, INT32_MIN, UINT32_MAX, &filler) || !read_further(lexer, 1, INT64_MAX, &most))
    return false;
  uint64_t boundary = argument & BY_POWER ? UINT64_C(1) << amount : (uint64_t)(amount + !amount),
           size = argument % BY_POWER;
  if (boundary & (boundary - 1))
    return wf_lex_fail_at(lexer, at, WF_REASON(alignment, "an alignment is a power of two"));
  uint64_t gap = wf_source_align(state, boundary);
  if (gap > (uint64_t)most) return true;
  if (filler != INT64_MAX)
    return gap % size
               ? wf_lex_fail_at(lexer, at, WF_REASON(filler_size, "the filler does not divide the gap"))
               : emit_number(state, (uint64_t)filler, size, gap / size);
  wf_unit unit;
  uint8_t bytes[WF_MAX_BYTES];
  if (!wf_source_is_in_code(state) || !wf_idle_instruction(state->target, &unit))
    return emit_number(state, 0, 1, gap);
  return emit_number(state, 0, 1, gap % unit.size) &&
         wf_source_emit(state, bytes, wf_encode(&unit, bytes), gap / unit.size);
}

static const struct directive {
  const char *name; // one that ends with * stands for all that start so
  handler *run;     // NULL for one that only llvm-mc can expand
  unsigned argument;
  bool is_data; // only measured outside the code
} directives[] = {
    {".long", numbers, 4, true},
    {".byte", numbers, 1, true},
    {".short", numbers, 2, true},
    {".hword", numbers, 2, true},
    {".2byte", numbers, 2, true},
    {".int", numbers, 4, true},
    {".4byte", numbers, 4, true},
    {".quad", numbers, 8, true},
    {".8byte", numbers, 8, true},
    {".float", floats, 4, true},
    {".single", floats, 4, true},
    {".double", floats, 8, true},
    {".ascii", strings, 0, true},
    {".asciz", strings, 1, true},
    {".string", strings, 1, true},
    {".fill", fill, 1, true},
    {".zero", fill, 0, true},
    {".space", fill, 0, true},
    {".skip", fill, 0, true},
    {".p2align", align, BY_POWER + 1, true},
    {".p2alignw", align, BY_POWER + 2, true},
    {".p2alignl", align, BY_POWER + 4, true},
    {".align", align, 1, true},
    {".balign", align, 1, true},
    {".balignw", align, 2, true},
    {".balignl", align, 4, true},
    {".uleb128", leb128, 0, false},
    {".sleb128", leb128, 0, false},
    {".set", assign, ',', false},
    {".equ", assign, ',', false},
    {".equiv", assign_once, ',', false},
    {".text", usual_section, 0, false},
    {".data", usual_section, 1, false},
    {".bss", usual_section, 2, false},
    {".rodata", usual_section, 3, false},
    {".tdata", usual_section, 4, false},
    {".tbss", usual_section, 5, false},
    {".section", wf_source_read_section, 0, false},
    {".pushsection", wf_source_read_section, 1, false},
    {".popsection", wf_source_return_to_section, 1, false},
    {".previous", wf_source_return_to_section, 0, false},
    {".globl", wf_source_declare, SETS_BINDING + WF_GLOBAL, false},
    {".global", wf_source_declare, SETS_BINDING + WF_GLOBAL, false},
    {".weak", wf_source_declare, SETS_BINDING + WF_WEAK, false},
    {".local", wf_source_declare, SETS_BINDING + WF_LOCAL, false},
    {".hidden", wf_source_declare, SETS_VISIBILITY + WF_HIDDEN, false},
    {".protected", wf_source_declare, SETS_VISIBILITY + WF_PROTECTED, false},
    {".internal", wf_source_declare, SETS_VISIBILITY + WF_INTERNAL, false},
    {".extern", wf_source_declare, 0, false},
    {".type", wf_source_read_type, 0, false},
    {".size", wf_source_read_size, 0, false},
    {".comm", wf_source_read_common, COMMON_PLAIN, false},
    {".common", wf_source_read_common, COMMON_PLAIN, false},
    {".lcomm", wf_source_read_common, COMMON_LOCAL, false},
    {".amdgpu_lds", wf_source_read_common, COMMON_IN_LDS, false},
    {".reloc", reloc, 0, false},
    {".amdgcn_target", target, 0, false},
    {".amdhsa_kernel", descriptor, 0, false},
    {".amdhsa_code_object_version", code_object_version, 0, false},
    {".amdgpu_metadata", wf_source_begin_metadata, HSA_BLOCK, false},
    {".amdgpu_pal_metadata", wf_source_begin_metadata, PAL_BLOCK, false},
    {".amd_amdgpu_hsa_metadata", wf_source_begin_metadata, OLD_HSA_BLOCK, false},
    {".amdgpu_info", wf_source_begin_metadata, INFO_BLOCK, false},
    {".amd_amdgpu_isa", wf_source_read_note, WF_ISA_NAME, false},
    {".amd_amdgpu_pal_metadata", wf_source_read_note, WF_PAL_REGISTERS, false},
    {".amd_amdgpu_*", wf_source_read_note, WF_OTHER_METADATA, false},
    {".hsa_code_object_*", wf_source_read_note, WF_OTHER_METADATA, false},
    {".cfi_sections", wf_source_read_frame_sections, 0, false},
    {".cfi_startproc", wf_source_begin_frame, 0, false},
    {".file", wf_source_skip_line, 0, false},
    {".loc", wf_source_skip_line, 0, false},
    {".ident", wf_source_skip_line, 0, false},
    {".cfi_*", wf_source_use_names, 0, false},
    {".addrsig*", wf_source_use_names, 0, false},
    {".amdgpu_hsa_kernel", doubt_names, 0, false},
    {".no_dead_strip", wf_source_use_names, 0, false},
    {".cg_profile", wf_source_use_names, 0, false},
    {".warning", wf_source_skip_line, 0, false},
    {".error", raise_error, 0, false},
    {".err", raise_error, 0, false},
    {".abort", raise_error, 0, false},
    {".end", end_file, 0, false},
    {".macro", NULL, 0, false},
    {".if*", NULL, 0, false},
    {".rep*", NULL, 0, false},
    {".irp*", NULL, 0, false},
    {".include", NULL, 0, false},
    {".incbin", NULL, 0, false},
    {".altmacro", NULL, 0, false},
};

static bool is_named(const wf_lexer *lexer, const char *name) {
  size_t length = strcspn(name, "*");
  if (name[length] ? lexer->length < length : lexer->length != length) return false;
  for (size_t i = 0; i < length; i++)
    if ((lexer->start[i] >= 'A' && lexer->start[i] <= 'Z' ? lexer->start[i] | 0x20 : lexer->start[i]) !=
        name[i])
      return false;
  return true;
}

// No size outside the code depends on a name, and data that cannot be read there is no mistake. It only
// leaves the later offsets unknown.
static bool measure_data(assembler *state, const struct directive *directive) {
  wf_lexer *lexer = &state->lexer;
  const char *operands = lexer->start;
  lexer->scope = NULL;
  bool is_measured = directive->run(state, directive->argument) && lexer->kind == TOKEN_END;
  lexer->scope = &state->scope;
  if (is_measured || state->lacks_temporary) return is_measured;
  wf_lex_from(lexer, operands);
  return skip_data_with_names(state);
}

bool wf_source_directive(assembler *state) {
  wf_lexer *lexer = &state->lexer;
  bool in_code = wf_source_is_in_code(state);
  for (const struct directive *each = directives; each < directives + sizeof directives / sizeof *directives;
       each++) {
    if (!is_named(lexer, each->name)) continue;
    if (!each->run)
      return wf_lex_fail(lexer,
                         WF_REASON(needs_preprocessing, "macros, conditions, repeats and includes are not "
                                                        "expanded here; preprocess the file with llvm-mc"));
    wf_lex_next(lexer);
    return each->is_data && !in_code && !state->kernel.name ? measure_data(state, each)
                                                            : each->run(state, each->argument);
  }
  if (is_named(lexer, ".amdhsa_*") || is_named(lexer, ".end_amdhsa_kernel"))
    return wf_lex_fail(
        lexer, WF_REASON(unknown_directive, "this directive is unknown, or belongs after .amdhsa_kernel"));
  if (in_code) return refuse_in_code(state);
  return wf_source_doubt_names(state) && wf_source_skip_data(state);
}
