// Reading and writing JSON files with jansson.
#ifndef WF_JSON_H
#define WF_JSON_H

#include <jansson.h>

#include "oracles/base/names.h"
#include "oracles/cases/case.h"
#include "oracles/subjects/coverage/line_map.h"

#define WF_JSON_FORMAT 1 // of summary.json, finding.json and the reports

// A string of the text, which is escaped as in the pipe protocol if it is not UTF-8.
json_t *wf_json_text(wf_span text);

// Takes over the reference to `value`, and returns it. Without a key, `object` is an array.
json_t *wf_json_set(json_t *object, const char *key, json_t *value);
void wf_json_set_text(json_t *object, const char *key, const char *text);
void wf_json_set_count(json_t *object, const char *key, size_t count);
void wf_json_set_names(json_t *object, const char *key, const wf_names *names);

// Sets `cpu`, `features`, `verb` and `input`; and an object of `status`, `hex` and `text`.
void wf_json_set_case(json_t *object, const wf_case *one);
void wf_json_set_answer(json_t *object, const char *key, const wf_answer *answer);

// An array of objects with `file`, `line` and `function`.
void wf_json_set_places(json_t *object, const char *key, const wf_source_place *places, size_t count);
wf_places wf_json_get_places(const json_t *object, const char *key);

// Both take over the reference to `value`.
void wf_json_dump(json_t *value, size_t flags, wf_buffer *out);
void wf_json_save(json_t *value, const char *folder, const char *name);

// NULL if there is no such file. One that is damaged or of a newer format ends the program.
json_t *wf_json_load(const char *folder, const char *name);

// What is missing, or of another type, is empty or 0. Text is interned.
const char *wf_json_get_text(const json_t *object, const char *key);
size_t wf_json_get_count(const json_t *object, const char *key);
void wf_json_get_names(const json_t *object, const char *key, wf_names *out);

#endif
