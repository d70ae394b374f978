#include "triage/json.h"

#include <stdlib.h>

#include "oracles/base/files.h"

json_t *wf_json_text(wf_span text) {
  json_t *string = json_stringn(text.size ? text.data : "", text.size);
  if (string) return string;
  wf_buffer escaped = {0};
  wf_buffer_escaped(&escaped, text);
  string = json_string(escaped.data);
  wf_buffer_free(&escaped);
  return string;
}

void wf_json_set(json_t *object, const char *key, json_t *value) {
  if (key ? json_object_set_new(object, key, value) : json_array_append_new(object, value))
    wf_die(WF_EXIT_CANNOT_RUN, "out of memory");
}

void wf_json_save(json_t *value, const char *folder, const char *name) {
  char *dump = json_dumps(value, JSON_INDENT(2) | JSON_REAL_PRECISION(6));
  if (!dump) wf_die(WF_EXIT_CANNOT_RUN, "out of memory");
  char *path = wf_text("%s/%s", folder, name), *text = wf_text("%s\n", dump);
  wf_write_file(path, wf_span_of(text));
  free(text);
  free(path);
  free(dump);
  json_decref(value);
}
