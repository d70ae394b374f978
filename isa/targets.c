// Finding a GPU and its mode by name or by number.
#include "isa/gcn/unit.h"
#include "isa/r600/model.h"
#include "isa/text/lexer.h"

#define NUMBER_MODE_BITS 4 // a target's number is the GPU's, then these bits
#define NUMBER_WAVE64 1U
#define NUMBER_TRUE16 2U

static const gcn_gpu *entry_of(const wf_gpu *gpu) {
  static const gcn_gpu r600 = {.old_names = "", .mode_count = 1};
  return wf_is_r600(gpu) ? &r600 : (const gcn_gpu *)gpu;
}

size_t wf_gpu_count(void) { return wf_gcn_gpu_count + wf_r600_gpu_count; }

const wf_gpu *wf_gpu_at(size_t index) {
  return index < wf_gcn_gpu_count ? &wf_gcn_gpus[index].gpu : &wf_r600_gpus[index - wf_gcn_gpu_count].gpu;
}

static size_t modes_for(const wf_gpu *gpu, unsigned release, wf_target out[WF_MAX_MODES]) {
  if (wf_is_r600(gpu)) return *out = (wf_target){gpu, ((const r600_gpu *)gpu)->family, true, false}, 1;
  const gcn_gpu *entry = entry_of(gpu);
  for (size_t i = 0; i < entry->mode_count; i++) {
    const gcn_mode *mode = &wf_gcn_modes[entry->first_mode[release > WF_OLDEST_LLVM] + i];
    out[i] = (wf_target){gpu, mode, mode->wave64, mode->true16};
  }
  return entry->mode_count;
}

size_t wf_gpu_modes(const wf_gpu *gpu, wf_target out[WF_MAX_MODES]) {
  return modes_for(gpu, WF_OLDEST_LLVM, out);
}

static bool find_mode(const wf_gpu *gpu, unsigned release, bool wave64, bool true16, wf_target *out) {
  wf_target modes[WF_MAX_MODES] = {0};
  for (size_t i = 0, count = modes_for(gpu, release, modes); i < count; i++) {
    if (modes[i].wave64 != wave64 || modes[i].true16 != true16) continue;
    *out = modes[i];
    return true;
  }
  return false;
}

bool wf_gcn_find_mode(const wf_target *like, bool wave64, bool true16, wf_target *out) {
  return find_mode(like->gpu, wf_target_llvm(like), wave64, true16, out);
}

bool wf_is_new_gpu(const wf_gpu *gpu) {
  return !wf_is_r600(gpu) && wf_gcn_modes[entry_of(gpu)->first_mode[0]].newest;
}

unsigned wf_target_llvm(const wf_target *target) {
  return !wf_is_r600(target->gpu) && ((const gcn_mode *)target->tables)->newest ? WF_NEWEST_LLVM
                                                                                : WF_OLDEST_LLVM;
}

wf_target wf_target_for_llvm(const wf_target *target, unsigned release) {
  wf_target other = *target;
  (void)find_mode(target->gpu, release, target->wave64, target->true16,
                  &other); // every release has every mode
  return other;
}

static bool has_gcn_feature(const wf_target *target, gcn_feature feature) {
  return !wf_is_r600(target->gpu) && ((const gcn_mode *)target->tables)->features & GCN_BIT(feature);
}

bool wf_target_has_hardware(const wf_target *target) { return !has_gcn_feature(target, FEATURE_no_hardware); }

bool wf_target_has_branch_bug(const wf_target *target) { return has_gcn_feature(target, FEATURE_branch_bug); }

const char *wf_target_features(const wf_target *target) {
  static const char *const waves[] = {"+wavefrontsize32", "+wavefrontsize64"};
  static const char *const both[2][2] = {{"+wavefrontsize32,-real-true16", "+wavefrontsize32,+real-true16"},
                                         {"+wavefrontsize64,-real-true16", "+wavefrontsize64,+real-true16"}};
  size_t count = entry_of(target->gpu)->mode_count;
  return count == 1 ? "-" : count == 2 ? waves[target->wave64] : both[target->wave64][target->true16];
}

uint16_t wf_target_number(const wf_target *target) {
  return (uint16_t)((unsigned)target->gpu->number << NUMBER_MODE_BITS | (target->wave64 ? NUMBER_WAVE64 : 0) |
                    (target->true16 ? NUMBER_TRUE16 : 0));
}

bool wf_target_from_number(wf_target *out, uint16_t number) {
  for (size_t i = 0; i < wf_gpu_count(); i++)
    if (wf_gpu_at(i)->number == number >> NUMBER_MODE_BITS)
      return find_mode(wf_gpu_at(i), WF_OLDEST_LLVM, number & NUMBER_WAVE64, number & NUMBER_TRUE16, out) &&
             wf_target_number(out) == number;
  return false;
}

static void say(wf_error *error, const char *text) { wf_error_append(error, text, strlen(text)); }

static bool fail(wf_error *error, const char *before, const char *word, size_t length, const char *after) {
  *error = (wf_error){0};
  say(error, before);
  wf_error_append(error, word, length < 60 ? length : 60);
  say(error, after);
  return false;
}

// The distance to the nearest of a GPU's names.
static size_t distance_to(const wf_gpu *gpu, const char *name, size_t length) {
  size_t best = wf_name_distance(name, length, gpu->name, strlen(gpu->name));
  for (const char *old = entry_of(gpu)->old_names; *old;) {
    size_t size = strcspn(old, ","), distance = wf_name_distance(name, length, old, size);
    best = distance < best ? distance : best;
    old += size + (old[size] == ',');
  }
  return best;
}

static const wf_gpu *find_gpu(const char *name, size_t length, wf_error *error) {
  for (size_t i = 0; i < wf_gpu_count(); i++)
    if (strlen(wf_gpu_at(i)->name) == length && !memcmp(wf_gpu_at(i)->name, name, length))
      return wf_gpu_at(i);
  size_t best = SIZE_MAX, listed = 0;
  for (size_t i = 0; i < wf_gpu_count(); i++) {
    size_t distance = distance_to(wf_gpu_at(i), name, length);
    if (!distance) return wf_gpu_at(i);
    best = distance < best ? distance : best;
  }
  (void)fail(error, "unknown GPU '", name, length, "'");
  for (size_t i = 0; i < wf_gpu_count() && listed < 6; i++) {
    if (distance_to(wf_gpu_at(i), name, length) != best) continue;
    say(error, listed++ ? ", " : "; the nearest names are ");
    say(error, wf_gpu_at(i)->name);
  }
  return NULL;
}

// The first three choose the mode. The others do not change any encoding.
enum { WAVE32, WAVE64, TRUE16, XNACK, SRAMECC };
static const char *const feature_names[] = {"wavefrontsize32", "wavefrontsize64", "real-true16", "xnack",
                                            "sramecc",         "cumode",          "tgsplit"};

static bool find_feature(const char *name, size_t length, size_t *out, wf_error *error) {
  size_t best = SIZE_MAX;
  *out = 0;
  for (size_t i = 0; i < sizeof feature_names / sizeof *feature_names && best; i++) {
    size_t distance = wf_name_distance(name, length, feature_names[i], strlen(feature_names[i]));
    if (distance < best) best = distance, *out = i;
  }
  if (!best) return true;
  (void)fail(error, "unknown feature '", name, length, "'; the nearest name is ");
  say(error, feature_names[*out]);
  return false;
}

static bool check_target_id(const char *rest, wf_error *error) {
  while (*rest++ == ':') {
    size_t length = strcspn(rest, ":"), feature = 0;
    bool is_signed = length && (rest[length - 1] == '+' || rest[length - 1] == '-');
    if (!is_signed || !find_feature(rest, length - 1, &feature, error) ||
        (feature != XNACK && feature != SRAMECC))
      return fail(error, "a target id takes xnack and sramecc, each with + or -, not '", rest, length, "'");
    rest += length;
  }
  return true;
}

bool wf_target_open(wf_target *out, const char *cpu, const char *features, wf_error *error) {
  return wf_target_open_for_llvm(out, cpu, features, WF_OLDEST_LLVM, error);
}

bool wf_target_open_for_llvm(wf_target *out, const char *cpu, const char *features, unsigned release,
                             wf_error *error) {
  wf_error unused;
  if (!error) error = &unused;
  size_t length = strcspn(cpu, ":");
  const wf_gpu *gpu = find_gpu(cpu, length, error);
  if (!gpu || !check_target_id(cpu + length, error)) return false;
  wf_target standard[WF_MAX_MODES] = {0};
  (void)modes_for(gpu, release, standard);
  bool wave64 = standard->wave64, true16 = standard->true16;
  for (const char *at = features && strcmp(features, "-") != 0 ? features : ""; *at;
       at += length + (at[length] == ',')) {
    length = strcspn(at, ",");
    size_t sign = *at == '+' || *at == '-', feature = 0;
    if (!length) continue;
    if (!find_feature(at + sign, length - sign, &feature, error)) return false;
    if ((feature == WAVE32 || feature == WAVE64) && *at != '-') wave64 = feature == WAVE64;
    if (feature == WAVE64 && *at == '-') wave64 = standard->wave64;
    if (feature == TRUE16) true16 = *at != '-';
  }
  if (find_mode(gpu, release, wave64, true16, out)) return true;
  return fail(error, "", gpu->name, strlen(gpu->name),
              find_mode(gpu, release, wave64, false, out) ? " has no True16 mode" : " has no wave32 mode");
}
