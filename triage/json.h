// Writing JSON files with jansson.
#ifndef WF_JSON_H
#define WF_JSON_H

#include <jansson.h>

#include "oracles/base/memory.h"

#define WF_JSON_FORMAT 1 // of summary.json and finding.json

// A string of the text, which is escaped as in the pipe protocol if it is not UTF-8.
json_t *wf_json_text(wf_span text);

// Both take over the reference to `value`. Without a key, `object` is an array.
void wf_json_set(json_t *object, const char *key, json_t *value);
void wf_json_save(json_t *value, const char *folder, const char *name);

#endif
