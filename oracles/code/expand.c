// llvm-mc has no mode that only expands text: it parses each instruction, and prints what it made of it. So
// a prelude defines a macro with the name of each mnemonic. Such a "shadow" hands its statement on as a
// string, which llvm-mc prints unchanged, whether or not it knows the instruction or the GPU.
#include "oracles/code/expand.h"

#include <ctype.h>
#include <stdlib.h>
#include <strings.h>

#include "isa/gcn/model.h"
#include "isa/kernel/descriptor_model.h"
#include "isa/source/predefined.h"
#include "oracles/code/containers/containers.h"
#include "oracles/code/source_lines.h"

#define HEADER_START ".amd_kernel_code_t"
#define HEADER_END ".end_amd_kernel_code_t"
#define TARGET ".amdgcn_target"
#define KEPT ".ascii \"wavefuzz-kept "    // starts the string that holds a statement
#define GUARD ".ascii \"wavefuzz-guard\"" // stands before a label that the source does not have
// The one instruction that has a string, as in swizzle(BITMASK_PERM, "01pip"). Its operands pass through .irp
// in parentheses, which takes the quotes off.
#define SWIZZLE "ds_swizzle_b32"
#define NO_VALUE ".Lwavefuzz_no_value"

// llvm-mc counts registers in these as it parses instructions. It now sees none, so they must have no value.
static const char *const register_counts[] = {".amdgcn.next_free_vgpr", ".amdgcn.next_free_sgpr"};

static const char *const kept_directives[] = {".amdhsa_kernel", ".end_amdhsa_kernel",
                                              ".amdhsa_code_object_version"};

// These give no code. Only some releases or operating systems take them, and .print writes into the listing.
static const char *const dropped_directives[] = {".hsa_code_object_version", ".hsa_code_object_isa",
                                                 ".amdgpu_hsa_kernel",       ".amd_amdgpu_isa",
                                                 ".amd_amdgpu_pal_metadata", ".print"};

typedef struct {
  const wf_source_setting *setting;
  wf_buffer source;    // without its metadata
  wf_names shadows;    // the mnemonics and directives that are kept from llvm-mc
  wf_names references; // to numeric labels, such as 1b
  wf_names referrers;  // the shadows whose statements have those
} expansion;

static const char *kept_text(char *text) {
  const char *kept = wf_intern(wf_span_of(text));
  free(text);
  return kept;
}

static bool starts_folded(wf_span word, const char *start) {
  return word.size >= strlen(start) && !strncasecmp(word.data, start, strlen(start));
}

static size_t leading_digits(wf_span text) {
  size_t count = 0;
  while (count < text.size && isdigit(wf_bytes_of(text)[count])) count++;
  return count;
}

static bool is_in_name(char c) { return isalnum((unsigned char)c) || c == '_' || c == '.' || c == '$'; }

static bool is_numeric_label(wf_span word) {
  return leading_digits(word) && wf_span_starts(wf_span_after(word, leading_digits(word)), ":");
}

// The mnemonic or directive of a line.
static wf_span word_after_labels(wf_span line) {
  for (;;) {
    line = wf_span_trim(line);
    size_t length = 0;
    while (length < line.size && (is_in_name(line.data[length]) || strchr("\\@", line.data[length])))
      length++;
    if (!length || !wf_span_starts(wf_span_after(line, length), ":")) return wf_span_first(line, length);
    line = wf_span_after(line, length + 1);
  }
}

bool wf_needs_expansion(wf_span source, const wf_source_setting *setting) {
  static const char *const directives[] = {".macro",   ".if",     ".rep",      ".irp",
                                           ".include", ".incbin", ".altmacro", HEADER_START};
  while (source.size) {
    wf_span line = wf_span_cut(&source, '\n'), word = word_after_labels(line);
    if (is_numeric_label(wf_first_word(line))) return true;
    for (size_t i = 0; wf_span_starts(word, ".") && i < WF_COUNT(directives); i++)
      if (starts_folded(word, directives[i])) return true;
  }
  return setting->symbols && setting->symbols->count;
}

// ---- What llvm-mc is given ----

static void shadow_each_form(void *context, const char *word) {
#define SUFFIX_TEXT(suffix) #suffix,
  static const char *const suffixes[] = {"", GCN_SUFFIXES(SUFFIX_TEXT)};
  expansion *job = context;
  for (size_t i = 0; i < WF_COUNT(suffixes); i++) {
    char *name = wf_text("%s%s", word, suffixes[i]);
    if (wf_meaning(&job->setting->machine->target, name, strlen(name)))
      (void)wf_names_add(&job->shadows, name);
    free(name);
  }
}

// Whether \@, the number of macros that were expanded so far, stands alone and not as part of a name.
static bool has_macro_count(wf_span line) {
  const char *count = wf_span_find(line, "\\@");
  return count && count > line.data && !is_in_name(count[-1]) && count[-1] != ')';
}

// A macro can join a mnemonic from pieces, so all mnemonics get shadows, and not only those in the text.
static const char *read_source(expansion *job, wf_span source) {
  const wf_target *target = &job->setting->machine->target;
  if (wf_span_find(source, ".kernel.vgpr_count") || wf_span_find(source, ".kernel.sgpr_count") ||
      wf_span_find(source, ".kernel.agpr_count"))
    return "the .kernel symbols that count registers cannot be used in a file that llvm-mc must expand";
  wf_each_word(target, shadow_each_form, job);
  for (size_t i = 0; wf_kd_any_directive(i); i++) (void)wf_names_add(&job->shadows, wf_kd_any_directive(i));
  for (size_t i = 0; i < WF_COUNT(kept_directives); i++)
    (void)wf_names_add(&job->shadows, kept_directives[i]);
  for (bool in_metadata = false; source.size;) {
    wf_span line = wf_span_cut(&source, '\n'), word = word_after_labels(line);
    bool is_mnemonic = word.size && wf_meaning(target, word.data, word.size);
    if (!wf_is_metadata(line, &in_metadata)) wf_buffer_add(&job->source, line);
    wf_buffer_text(&job->source, "\n");
    if (starts_folded(word, ".if") && wf_span_find(wf_statement_of(line), ".amdgcn.next_free_"))
      return "a condition cannot use the symbols that count registers";
    if (is_mnemonic && has_macro_count(line)) return "\\@ can be part of a name, but not an operand";
    if (is_mnemonic || wf_span_starts(word, ".amdhsa_")) (void)wf_names_add(&job->shadows, wf_intern(word));
  }
  return NULL;
}

// Each numeric label is also defined before the source and after it, so that any shadow can name it.
static void put_guards(wf_buffer *out, const wf_names *references) {
  for (size_t i = 0; i < references->count; i++)
    wf_buffer_printf(out, GUARD "\n%.*s:\n", (int)strlen(references->items[i]) - 1, references->items[i]);
}

static void put_shadows(wf_buffer *out, const expansion *job) {
  wf_buffer forgetting = {0};
  for (size_t i = 0; i < WF_COUNT(register_counts); i++) {
    wf_buffer_printf(out, "%s = " NO_VALUE "\n", register_counts[i]);
    if (wf_span_find(wf_buffer_span(&job->source), register_counts[i])) // the source may set it back to 0
      wf_buffer_printf(&forgetting, "%s = " NO_VALUE "\n", register_counts[i]);
  }
  for (size_t i = 0; i < job->shadows.count; i++) {
    const char *name = job->shadows.items[i];
    wf_buffer_printf(out, ".macro %s wf_rest:vararg\n", name);
    if (!strcasecmp(name, SWIZZLE))
      wf_buffer_printf(out, ".irp wf_unquoted, (\\wf_rest)\n" KEPT "%s \\wf_unquoted\"\n.endr\n", name);
    else
      wf_buffer_printf(out, KEPT "%s \\wf_rest\"\n", name);
    for (size_t k = 0; k < job->references.count && wf_names_has(&job->referrers, name); k++)
      wf_buffer_printf(out, ".quad %s\n", job->references.items[k]);
    wf_buffer_printf(out, "%.*s.endm\n", WF_SPAN_ARGS(forgetting));
  }
  for (size_t i = 0; i < WF_COUNT(dropped_directives); i++)
    wf_buffer_printf(out, ".macro %s wf_rest:vararg\n.endm\n", dropped_directives[i]);
  wf_buffer_text(out, ".macro " TARGET " wf_id\n" KEPT TARGET " \\\"\\wf_id\\\"\"\n.endm\n");
  wf_buffer_free(&forgetting);
}

// Conditions may ask for the GPU's version, which an llvm-mc that lacks the GPU gives as 0. Newer releases
// refuse to change it, so that is tried only where it may matter.
static void put_version(wf_buffer *out, const expansion *job) {
  const wf_predefined_symbol *symbols = NULL;
  wf_span source = wf_buffer_span(&job->source);
  for (size_t i = 0, count = wf_version_symbols(&symbols); i < count; i++) {
    const char *name = symbols[i].name;
    unsigned value = wf_gpu_version(job->setting->machine->target.gpu, symbols[i].part);
    if (wf_span_find(source, name) || wf_span_find(source, ".include"))
      wf_buffer_printf(out, ".ifndef %1$s\n%1$s = %2$u\n.elseif %1$s != %2$u\n%1$s = %2$u\n.endif\n", name,
                       value);
  }
}

// If the source has a macro of its own with the name of a mnemonic, that shadow is dropped.
static const char *run_llvm_mc(expansion *job, wf_buffer *listing) {
  for (;;) {
    wf_buffer input = {0};
    put_version(&input, job);
    put_shadows(&input, job);
    put_guards(&input, &job->references);
    wf_buffer_printf(&input, "# 1 \"<stdin>\"\n%.*s", WF_SPAN_ARGS(job->source));
    put_guards(&input, &job->references);
    listing->size = 0;
    const char *why = wf_llvm_assemble_file(wf_buffer_span(&input), job->setting, WF_LLVM_LISTING, listing);
    wf_buffer_free(&input);
    if (why && strstr(why, "redefinition of '.option.machine_version"))
      return kept_text(wf_text("it may ask for the GPU's version, so it needs an llvm-mc that knows %s",
                               wf_gpu_name(job->setting->machine)));
    if (why && (strstr(why, "expected absolute expression") || strstr(why, "token in '.rept'")))
      return kept_text(
          wf_text("%s. A condition or a count can use only constants that are set before it, and "
                  "neither labels nor .amdgcn.next_free_vgpr and its like",
                  why));
    if (!why || !strstr(why, "' is already defined")) return why;
    wf_span rest = wf_span_of(strchr(why, '\'') + 1);
    const char *name = wf_intern(wf_span_cut(&rest, '\''));
    if (!wf_names_has(&job->shadows, name)) return why;
    wf_names_remove(&job->shadows, name);
  }
}

// ---- What it prints ----

static void restore_swizzle(wf_buffer *statement) {
  wf_span rest = wf_buffer_span(statement), mnemonic = wf_span_word(&rest);
  if (!starts_folded(mnemonic, SWIZZLE) || rest.size < strlen("()")) return;
  wf_span operands = {rest.data + 1, rest.size - strlen("()")};
  const char *mode = wf_span_find(operands, "BITMASK_PERM");
  wf_buffer restored = {0};
  wf_buffer_printf(&restored, "%.*s ", WF_SPAN_ARGS(mnemonic));
  if (mode) {
    wf_buffer_printf(&restored, "%.*sBITMASK_PERM, ", (int)(mode - operands.data), operands.data);
    operands = wf_span_after(operands, (size_t)(mode - operands.data));
    (void)wf_span_cut(&operands, ',');
    wf_span mask = wf_span_trim(wf_span_cut(&operands, ')'));
    wf_buffer_printf(&restored, "\"%.*s\")", WF_SPAN_ARGS(mask));
  }
  wf_buffer_add(&restored, operands);
  wf_buffer_free(statement), *statement = restored;
}

// Returns false unless the line is a statement that a shadow has handed on.
static bool read_kept(wf_span line, wf_buffer *statement) {
  wf_span kept = wf_span_of(KEPT);
  if (!wf_span_equal(wf_span_word(&line), wf_span_word(&kept)) || !wf_span_starts(line, kept.data))
    return false;
  statement->size = 0;
  for (size_t i = kept.size; i + 1 < line.size; i++) {
    char c = line.data[i];
    if (c == '\\' && strchr("t\"\\", line.data[i + 1]))
      c = (char)(line.data[++i] == 't' ? '\t' : line.data[i]);
    *wf_buffer_extend(statement, 1) = c;
  }
  restore_swizzle(statement);
  return true;
}

// The first reference to a numeric label in the text, or an empty span at its end.
static wf_span find_reference(wf_span text) {
  for (size_t i = 0; i < text.size; i++) {
    wf_span rest = wf_span_after(text, i);
    size_t digits = i && is_in_name(text.data[i - 1]) ? 0 : leading_digits(rest);
    if (digits && digits < rest.size && (rest.data[digits] == 'b' || rest.data[digits] == 'f') &&
        (digits + 1 == rest.size || !is_in_name(rest.data[digits + 1])))
      return wf_span_first(rest, digits + 1);
  }
  return wf_span_after(text, text.size);
}

static wf_span text_after(wf_span text, wf_span part) {
  return wf_span_after(text, (size_t)(part.data - text.data) + part.size);
}

static void collect_references(expansion *job, wf_span listing) {
  wf_buffer statement = {0};
  while (listing.size) {
    if (!read_kept(wf_span_cut(&listing, '\n'), &statement)) continue;
    wf_span rest = wf_buffer_span(&statement), mnemonic = wf_first_word(rest);
    for (wf_span found; (found = find_reference(rest)).size; rest = text_after(rest, found)) {
      (void)wf_names_add(&job->references, wf_intern(found));
      (void)wf_names_add(&job->referrers, wf_intern(mnemonic));
    }
  }
  wf_buffer_free(&statement);
}

// llvm-mc renames numeric labels. After a referrer's statement, the listing has the new name for each of the
// references; those lines are taken off it.
static void put_statement(wf_buffer *out, const expansion *job, wf_span statement, wf_span *listing) {
  wf_span names = *listing;
  if (job->references.count && wf_names_has(&job->referrers, wf_intern(wf_first_word(statement)))) {
    for (size_t i = 0; i < job->references.count; i++) (void)wf_span_cut(listing, '\n');
    for (wf_span found; (found = find_reference(statement)).size; statement = text_after(statement, found)) {
      wf_span lines = names, name = wf_span_cut(&lines, '\n');
      for (size_t i = 0; i + 1 < job->references.count && !wf_span_is(found, job->references.items[i]); i++)
        name = wf_span_cut(&lines, '\n');
      (void)wf_span_word(&name);
      wf_buffer_printf(out, "%.*s%.*s", (int)(found.data - statement.data), statement.data,
                       WF_SPAN_ARGS(name));
    }
  }
  wf_buffer_printf(out, "%.*s\n", WF_SPAN_ARGS(wf_span_trim(statement)));
}

typedef struct {
  wf_buffer *out;
  const wf_gpu *gpu; // that llvm-mc has assembled for
} header_reader;

static void put_code(void *context, const wf_code_object *object) {
  header_reader *reader = context;
  reader->gpu = object->gpu;
  for (size_t i = 0; i < object->section_count; i++)
    for (size_t k = 0; k < object->sections[i].bytes.size; k++)
      wf_buffer_printf(reader->out, ".byte %u\n", wf_bytes_of(object->sections[i].bytes)[k]);
}

// The header of a kernel is a block of settings, which llvm-mc turns into bytes. Its defaults depend on the
// GPU.
static const char *put_header(wf_buffer *out, wf_span block, const wf_source_setting *setting) {
  wf_buffer object = {0};
  header_reader reader = {out, NULL};
  const char *why = wf_llvm_assemble_file(block, setting, WF_LLVM_OBJECT, &object);
  if (!why) why = wf_each_code_object(wf_buffer_span(&object), (wf_object_visitor){put_code, &reader, NULL});
  if (!why && reader.gpu != setting->machine->target.gpu)
    why = kept_text(wf_text(HEADER_START " needs an llvm-mc that knows %s", wf_gpu_name(setting->machine)));
  wf_buffer_free(&object);
  return why;
}

static const char *read_listing(const expansion *job, wf_span listing, wf_buffer *out) {
  wf_buffer statement = {0};
  const char *why = NULL;
  while (listing.size && !why) {
    wf_span line = wf_span_cut(&listing, '\n'), word = wf_first_word(line);
    if (read_kept(line, &statement)) {
      put_statement(out, job, wf_buffer_span(&statement), &listing);
    } else if (wf_span_is(word, HEADER_START)) {
      while (listing.size && !wf_span_is(wf_first_word(wf_span_cut(&listing, '\n')), HEADER_END)) continue;
      why = put_header(out, (wf_span){line.data, (size_t)(listing.data - line.data)}, job->setting);
    } else if (wf_span_find(line, strchr(GUARD, '"'))) {
      (void)wf_span_cut(&listing, '\n');
    } else if (wf_span_find(line, "; encoding: [")) {
      why =
          kept_text(wf_text("%.*s is no instruction of %s, or is used before a macro of that name is defined",
                            WF_SPAN_ARGS(word), wf_gpu_name(job->setting->machine)));
    } else if (word.size && !wf_span_is(word, TARGET) && !wf_span_find(line, NO_VALUE)) {
      wf_buffer_printf(out, "%.*s\n", WF_SPAN_ARGS(line));
    }
  }
  wf_buffer_free(&statement);
  return why;
}

const char *wf_expand(wf_span source, const wf_source_setting *setting, wf_buffer *out) {
  expansion job = {.setting = setting};
  wf_buffer listing = {0};
  const char *why = read_source(&job, source);
  if (!why) why = run_llvm_mc(&job, &listing);
  if (!why) collect_references(&job, wf_buffer_span(&listing));
  if (!why && job.references.count) why = run_llvm_mc(&job, &listing);
  if (!why) why = read_listing(&job, wf_buffer_span(&listing), out);
  wf_buffer_free(&listing), wf_buffer_free(&job.source);
  wf_names_free(&job.shadows), wf_names_free(&job.references), wf_names_free(&job.referrers);
  return why;
}
