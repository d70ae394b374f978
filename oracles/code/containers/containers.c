#include <stdarg.h>
#include <stdio.h>

#include "oracles/code/containers/file_kinds.h"
#include "oracles/code/containers/readers.h"

#define MOST_DEPTH \
  6 // an archive, a host file, a compressed bundle, a bundle, an offload binary, a code object

static wf_container_reader *reader_for(wf_span file) {
  static const struct {
    const char *magic;
    wf_container_reader *read;
  } kinds[] = {{WF_ELF_MAGIC, wf_read_elf},
               {"!<arch>\n", wf_read_archive},
               {WF_BUNDLE_MAGIC, wf_read_bundle},
               {WF_COMPRESSED_BUNDLE_MAGIC, wf_read_compressed_bundle},
               {WF_OFFLOAD_MAGIC, wf_read_offload_binary}};
  for (size_t i = 0; i < WF_COUNT(kinds); i++)
    if (wf_span_starts(file, kinds[i].magic)) return kinds[i].read;
  return NULL;
}

bool wf_is_container(wf_span file) { return reader_for(file); }

const char *wf_read_containers(wf_span file, wf_object_visitor visitor, unsigned depth) {
  const char *why = depth < MOST_DEPTH ? NULL : "containers are nested too deeply";
  while (file.size && !*file.data) file = wf_span_after(file, 1);
  while (file.size && !why) {
    wf_container_reader *read = reader_for(file);
    why = read ? read(&file, visitor, depth) : "expected an offload bundle";
    while (file.size && !*file.data) file = wf_span_after(file, 1);
  }
  return why;
}

const char *wf_read_member(wf_span member, wf_object_visitor visitor, unsigned depth) {
  if (wf_is_container(member)) return wf_read_containers(member, visitor, depth + 1);
  const char *kind = wf_foreign_kind(member);
  if (member.size) wf_leave_out(visitor, "an embedded file: %s", kind ? kind : "it is no code object");
  return NULL;
}

void wf_leave_out(wf_object_visitor visitor, const char *format, ...) {
  char what[300];
  va_list values;
  va_start(values, format);
  (void)vsnprintf(what, sizeof what, format, values);
  va_end(values);
  if (visitor.left_out) (void)wf_names_add(visitor.left_out, what);
}

void wf_put_left_out(wf_buffer *out, const wf_names *left_out) {
  for (size_t i = 0; i < left_out->count; i++) {
    wf_buffer_text(out, "Left out ");
    wf_buffer_tamed(out, wf_span_of(left_out->items[i]));
    wf_buffer_text(out, "\n");
  }
}

const char *wf_each_code_object(wf_span file, wf_object_visitor visitor) {
  return wf_read_containers(file, visitor, 0);
}

wf_target wf_with_wave_size(const wf_target *otherwise, unsigned wave_size) {
  wf_target modes[WF_MAX_MODES];
  for (size_t i = 0, count = wave_size ? wf_gpu_modes(otherwise->gpu, modes) : 0; i < count; i++)
    if (modes[i].wave64 == (wave_size == 64) && modes[i].true16 == otherwise->true16)
      return wf_target_for_llvm(&modes[i], wf_target_llvm(otherwise));
  return *otherwise;
}
