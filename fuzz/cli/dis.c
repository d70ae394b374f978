#include <stdio.h>
#include <stdlib.h>

#include "fuzz/cli/cli.h"
#include "oracles/base/files.h"
#include "oracles/code/dumps.h"
#include "oracles/code/file_kinds.h"
#include "oracles/code/listing.h"

#define AS_RAW ". --raw reads any file as code"

typedef struct {
  const arguments *given;
  const wf_machine *machine; // NULL until the GPU is known
  wf_listing listing;
  wf_names left_out;
  wf_map ids;
  wf_buffer id_list;
  const wf_gpu *first_gpu;
  bool has_several;
  size_t matches;
  unsigned wave_size;    // of the first kernel that matches
  bool overrides;        // --cpu names the GPU of the objects whose header names an unknown one
  wf_target releases[2]; // for --exact: the target as the oldest LLVM and as the newest has it
  size_t inexact[2];     // how many instructions each would list as data
} job;

// A target id selects among objects that state the feature; an object that leaves it open suits both.
static bool matches(const job *of, const wf_code_object *object) {
  if (!of->machine) return object->gpu;
  if (object->gpu != of->machine->target.gpu) return !object->gpu && of->overrides;
  wf_span settings = wf_span_of(of->machine->cpu);
  for ((void)wf_span_cut(&settings, ':'); settings.size;) {
    wf_span setting = wf_span_cut(&settings, ':');
    char *opposite = wf_text("%.*s%c", (int)setting.size - 1, setting.data,
                             setting.data[setting.size - 1] == '+' ? '-' : '+');
    bool conflicts = strcasestr(object->id, opposite);
    free(opposite);
    if (conflicts) return false;
  }
  return true;
}

static void survey(void *context, const wf_code_object *object) {
  job *of = context;
  if (wf_map_add(&of->ids, wf_hash_text(object->id, 0)))
    wf_buffer_printf(&of->id_list, "%s%s", of->id_list.size ? ", " : "", object->id);
  if (of->ids.count == 1) of->first_gpu = object->gpu;
  of->has_several |= object->gpu != of->first_gpu;
  if (!matches(of, object)) return;
  of->matches++;
  if (!of->wave_size) of->wave_size = object->wave_size;
}

static void open_releases(job *of, unsigned wave_size) {
  for (size_t i = 0; i < WF_COUNT(of->releases); i++) {
    (void)wf_target_open_for_llvm(&of->releases[i], of->machine->cpu, of->machine->features,
                                  i ? WF_NEWEST_LLVM : WF_OLDEST_LLVM, NULL); // the machine is known
    of->releases[i] = wf_with_wave_size(&of->releases[i], wave_size);
  }
}

static void count_inexact_in_section(job *of, const wf_section *section) {
  for (size_t i = 0; i < WF_COUNT(of->releases); i++)
    of->inexact[i] += wf_count_inexact(&of->releases[i], section);
}

static void count_inexact_in_object(void *context, const wf_code_object *object) {
  for (size_t i = 0; matches(context, object) && i < object->section_count; i++)
    count_inexact_in_section(context, &object->sections[i]);
}

static bool chooses_release(const job *of) { return of->listing.exact && !VALUE(of->given, LLVM); }

static wf_target better_release(const job *of) { return of->releases[of->inexact[1] < of->inexact[0]]; }

// The options with which `asm` takes the listing back.
static void name_target(job *of) {
  const wf_target *target = &of->listing.target;
  const char *features = wf_target_features(target);
  wf_buffer options = {0};
  wf_buffer_printf(&options, "--cpu %s", target->gpu->name);
  if (*features == '+') wf_buffer_printf(&options, " --mattr %s", features);
  if ((of->listing.exact || VALUE(of->given, LLVM)) && wf_family_of(target->gpu)->has_llvm_mc)
    wf_buffer_printf(&options, " --llvm %u", wf_target_llvm(target));
  wf_list_comment(&of->listing, "", options.data);
  wf_buffer_free(&options);
}

// Several objects may each have a .text, so they are listed as one stream.
static void list_object(void *context, const wf_code_object *object) {
  job *of = context;
  if (!matches(of, object)) return;
  of->listing.object_number++;
  if (of->listing.follows_waves)
    of->listing.target = wf_with_wave_size(&of->machine->target, object->wave_size);
  if (!object->section_count)
    wf_list_comment(&of->listing, "no executable section in a code object for ", object->id);
  else if (of->matches > 1)
    wf_list_comment(&of->listing, "code object for ", object->id);
  for (size_t i = 0; i < object->section_count; i++) {
    if (of->matches > 1)
      wf_list_comment(&of->listing, "section ", object->sections[i].name);
    else
      wf_list_heading(&of->listing, &object->sections[i]);
    wf_list_section(&of->listing, &object->sections[i]);
  }
  wf_list_descriptors(&of->listing, object);
}

static void say_left_out(const job *of) {
  wf_buffer text = {0};
  wf_put_left_out(&text, &of->left_out);
  if (text.size) (void)fputs(text.data, stderr);
  wf_buffer_free(&text);
}

static void visit(job *of, const char *path, wf_span file, void (*action)(void *, const wf_code_object *)) {
  const wf_object_visitor visitor = {action, of, &of->left_out};
  const char *why = wf_is_container(file) ? wf_each_code_object(file, visitor) : wf_read_dump(file, visitor);
  if (why)
    say_left_out(of), wf_die(WF_EXIT_BAD_INPUT, "%s: %s%s", path, why,
                             why == wf_no_dump ? "; `asm` and `import` read source" AS_RAW : "");
}

static void list_container(job *of, const char *path, wf_span file) {
  visit(of, path, file, survey);
  say_left_out(of);
  if (of->machine && !of->matches) {
    of->overrides = true;
    visit(of, path, file, survey);
  }
  if (!of->ids.count) wf_die(WF_EXIT_BAD_INPUT, "%s holds no code object for an AMD GPU", path);
  if (!of->machine && of->has_several)
    wf_die(WF_EXIT_BAD_INPUT, "%s holds code for several GPUs; choose one with --cpu: %s", path,
           of->id_list.data);
  if (!of->matches)
    wf_die(WF_EXIT_BAD_INPUT, "%s holds code for %s only%s", path, of->id_list.data,
           of->machine ? "" : "; name a GPU with --cpu");
  arguments settled = *of->given;
  if (!of->machine) VALUE(&settled, CPU) = of->first_gpu->name;
  of->machine = machine_option(&settled);
  bool wave_is_given = strstr(of->machine->features, "wavefrontsize");
  of->listing.target = wf_with_wave_size(&of->machine->target, wave_is_given ? 0 : of->wave_size);
  of->listing.follows_waves = !wave_is_given && !of->listing.exact; // one source has one wave size
  if (chooses_release(of)) {
    open_releases(of, wave_is_given ? 0 : of->wave_size);
    visit(of, path, file, count_inexact_in_object);
    of->listing.target = better_release(of);
  }
  name_target(of);
  visit(of, path, file, list_object);
  wf_buffer_free(&of->id_list);
  wf_map_free(&of->ids);
  wf_names_free(&of->left_out);
}

static void list_bytes(job *of, wf_span bytes) {
  const wf_section section = {.name = "", .bytes = bytes};
  of->listing.target = of->machine->target;
  if (chooses_release(of)) {
    open_releases(of, 0);
    count_inexact_in_section(of, &section);
    of->listing.target = better_release(of);
  }
  // Typed bytes give a line for each instruction and no other, unless `asm` has to be told the release.
  bool is_usual = wf_target_llvm(&of->listing.target) == WF_OLDEST_LLVM;
  if (of->listing.exact && !(of->listing.bare && is_usual) &&
      wf_family_of(of->listing.target.gpu)->has_llvm_mc)
    name_target(of);
  wf_list_section(&of->listing, &section);
}

wf_exit run_dis(const arguments *given) {
  if (given->path_count + !!VALUE(given, HEX) + !!VALUE(given, WORDS) != 1)
    wf_die(WF_EXIT_BAD_INPUT, "dis takes one of FILE, --hex and --words");
  if (VALUE(given, EXACT) && VALUE(given, FIELDS))
    wf_die(WF_EXIT_BAD_INPUT, "--exact and --fields do not go together");
  if (VALUE(given, EFFECTS) && VALUE(given, CPU) &&
      wf_family_of(machine_option(given)->target.gpu)->has_programs)
    wf_die(WF_EXIT_BAD_INPUT, "--effects is for GCN and later GPUs");
  job state = {.given = given,
               .machine = machine_option(given),
               .listing = {.exact = VALUE(given, EXACT),
                           .fields = VALUE(given, FIELDS),
                           .effects = VALUE(given, EFFECTS),
                           .bare = !given->path_count}};
  wf_input input =
      given->path_count ? wf_open_input(given->paths[0]) : (wf_input){.copy = bytes_option(given)};
  if (!given->path_count) input.bytes = wf_buffer_span(&input.copy);
  wf_span file = input.bytes;
  bool has_kind = given->path_count && !VALUE(given, RAW), is_container = has_kind && wf_is_container(file);
  const char *foreign = has_kind && !is_container ? wf_foreign_kind(file) : NULL;
  if (has_kind && !is_container && !foreign) foreign = wf_why_not_raw_code(file);
  if (foreign) wf_die(WF_EXIT_BAD_INPUT, "%s: %s" AS_RAW, given->paths[0], foreign);
  bool is_text = has_kind && !is_container && wf_is_plainly_text(file);
  if (is_text) wf_normalize_input(&input);
  if (is_container || is_text) {
    list_container(&state, given->paths[0], input.bytes);
  } else {
    if (!state.machine) wf_die(WF_EXIT_BAD_INPUT, "raw bytes need --cpu");
    list_bytes(&state, input.bytes);
  }
  wf_listing_finish(&state.listing);
  wf_close_input(&input);
  return WF_EXIT_CLEAN;
}
