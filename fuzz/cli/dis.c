#include <stdio.h>
#include <stdlib.h>

#include "fuzz/cli/cli.h"
#include "oracles/base/files.h"
#include "oracles/code/containers/file_kinds.h"
#include "oracles/code/dumps/dumps.h"
#include "oracles/code/listing/listing.h"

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
static bool matches(const job *job, const wf_code_object *object) {
  if (!job->machine) return object->gpu;
  if (object->gpu != job->machine->target.gpu) return !object->gpu && job->overrides;
  wf_span settings = wf_span_of(job->machine->cpu);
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
  job *job = context;
  if (wf_map_add(&job->ids, wf_hash_text(object->id, 0)))
    wf_buffer_printf(&job->id_list, "%s%s", job->id_list.size ? ", " : "", object->id);
  if (job->ids.count == 1) job->first_gpu = object->gpu;
  job->has_several |= object->gpu != job->first_gpu;
  if (!matches(job, object)) return;
  job->matches++;
  if (!job->wave_size) job->wave_size = object->wave_size;
}

static void open_releases(job *job, unsigned wave_size) {
  for (size_t i = 0; i < WF_COUNT(job->releases); i++) {
    (void)wf_target_open_for_llvm(&job->releases[i], job->machine->cpu, job->machine->features,
                                  i ? WF_NEWEST_LLVM : WF_OLDEST_LLVM, NULL); // the machine is known
    job->releases[i] = wf_with_wave_size(&job->releases[i], wave_size);
  }
}

static void count_inexact_in_section(job *job, const wf_section *section) {
  for (size_t i = 0; i < WF_COUNT(job->releases); i++)
    job->inexact[i] += wf_count_inexact(&job->releases[i], section);
}

static void count_inexact_in_object(void *context, const wf_code_object *object) {
  for (size_t i = 0; matches(context, object) && i < object->section_count; i++)
    count_inexact_in_section(context, &object->sections[i]);
}

static bool chooses_release(const job *job) { return job->listing.exact && !VALUE(job->given, LLVM); }

static wf_target better_release(const job *job) { return job->releases[job->inexact[1] < job->inexact[0]]; }

// The options with which `asm` takes the listing back.
static void name_target(job *job) {
  const wf_target *target = &job->listing.target;
  const char *features = wf_target_features(target);
  wf_buffer options = {0};
  wf_buffer_printf(&options, "--cpu %s", target->gpu->name);
  if (*features == '+') wf_buffer_printf(&options, " --mattr %s", features);
  if ((job->listing.exact || VALUE(job->given, LLVM)) && wf_family_of(target->gpu)->has_llvm_mc)
    wf_buffer_printf(&options, " --llvm %u", wf_target_llvm(target));
  wf_list_comment(&job->listing, "", options.data);
  wf_buffer_free(&options);
}

// Several objects may each have a .text, so they are listed as one stream.
static void list_object(void *context, const wf_code_object *object) {
  job *job = context;
  if (!matches(job, object)) return;
  job->listing.object_number++;
  if (job->listing.follows_waves)
    job->listing.target = wf_with_wave_size(&job->machine->target, object->wave_size);
  if (!object->section_count)
    wf_list_comment(&job->listing, "no executable section in a code object for ", object->id);
  else if (job->matches > 1)
    wf_list_comment(&job->listing, "code object for ", object->id);
  for (size_t i = 0; i < object->section_count; i++) {
    if (job->matches > 1)
      wf_list_comment(&job->listing, "section ", object->sections[i].name);
    else
      wf_list_heading(&job->listing, &object->sections[i]);
    wf_list_section(&job->listing, &object->sections[i]);
  }
  wf_list_descriptors(&job->listing, object);
}

static void say_left_out(const job *job) {
  wf_buffer text = {0};
  wf_put_left_out(&text, &job->left_out);
  if (text.size) (void)fputs(text.data, stderr);
  wf_buffer_free(&text);
}

static void visit(job *job, const char *path, wf_span file, void (*action)(void *, const wf_code_object *)) {
  const wf_object_visitor visitor = {action, job, &job->left_out};
  const char *why = wf_is_container(file) ? wf_each_code_object(file, visitor) : wf_read_dump(file, visitor);
  if (why)
    say_left_out(job), wf_die(WF_EXIT_BAD_INPUT, "%s: %s%s", path, why,
                              why == wf_no_dump ? "; `asm` and `import` read source" AS_RAW : "");
}

static void list_container(job *job, const char *path, wf_span file) {
  visit(job, path, file, survey);
  say_left_out(job);
  if (job->machine && !job->matches) {
    job->overrides = true;
    visit(job, path, file, survey);
  }
  if (!job->ids.count) wf_die(WF_EXIT_BAD_INPUT, "%s holds no code object for an AMD GPU", path);
  if (!job->machine && job->has_several)
    wf_die(WF_EXIT_BAD_INPUT, "%s holds code for several GPUs; choose one with --cpu: %s", path,
           job->id_list.data);
  if (!job->matches)
    wf_die(WF_EXIT_BAD_INPUT, "%s holds code for %s only%s", path, job->id_list.data,
           job->machine ? "" : "; name a GPU with --cpu");
  arguments settled = *job->given;
  if (!job->machine) VALUE(&settled, CPU) = job->first_gpu->name;
  job->machine = machine_option(&settled);
  bool wave_is_given = strstr(job->machine->features, "wavefrontsize");
  job->listing.target = wf_with_wave_size(&job->machine->target, wave_is_given ? 0 : job->wave_size);
  job->listing.follows_waves = !wave_is_given && !job->listing.exact; // one source has one wave size
  if (chooses_release(job)) {
    open_releases(job, wave_is_given ? 0 : job->wave_size);
    visit(job, path, file, count_inexact_in_object);
    job->listing.target = better_release(job);
  }
  name_target(job);
  visit(job, path, file, list_object);
  wf_buffer_free(&job->id_list);
  wf_map_free(&job->ids);
  wf_names_free(&job->left_out);
}

static void list_bytes(job *job, wf_span bytes) {
  const wf_section section = {.name = "", .bytes = bytes};
  job->listing.target = job->machine->target;
  if (chooses_release(job)) {
    open_releases(job, 0);
    count_inexact_in_section(job, &section);
    job->listing.target = better_release(job);
  }
  // Typed bytes give a line for each instruction and no other, unless `asm` has to be told the release.
  bool is_usual = wf_target_llvm(&job->listing.target) == WF_OLDEST_LLVM;
  if (job->listing.exact && !(job->listing.bare && is_usual) &&
      wf_family_of(job->listing.target.gpu)->has_llvm_mc)
    name_target(job);
  wf_list_section(&job->listing, &section);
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
