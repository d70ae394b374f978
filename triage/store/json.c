#include "triage/store/json.h"

#include <stdlib.h>

#include "oracles/base/files.h"

static json_t *encoded(void (*encode)(wf_buffer *, wf_span), wf_span value) {
  wf_buffer text = {0};
  encode(&text, value);
  json_t *string = json_stringn(text.data, text.size);
  wf_buffer_free(&text);
  return string;
}

json_t *wf_json_text(wf_span text) {
  json_t *string = json_stringn(text.size ? text.data : "", text.size);
  return string ? string : encoded(wf_buffer_escaped, text);
}

json_t *wf_json_set(json_t *object, const char *key, json_t *value) {
  if (key ? json_object_set_new(object, key, value) : json_array_append_new(object, value))
    wf_die(WF_EXIT_CANNOT_RUN, "out of memory");
  return value;
}

void wf_json_set_text(json_t *object, const char *key, const char *text) {
  (void)wf_json_set(object, key, wf_json_text(wf_span_of(text)));
}

void wf_json_set_count(json_t *object, const char *key, size_t count) {
  (void)wf_json_set(object, key, json_integer((json_int_t)count));
}

void wf_json_set_names(json_t *object, const char *key, const wf_names *names) {
  json_t *list = wf_json_set(object, key, json_array());
  for (size_t i = 0; i < names->count; i++) wf_json_set_text(list, NULL, names->items[i]);
}

void wf_json_set_case(json_t *object, const wf_case *one) {
  wf_json_set_text(object, "cpu", one->machine->cpu);
  wf_json_set_text(object, "features", one->machine->features);
  wf_json_set_text(object, "verb", wf_verb_name(one->verb));
  (void)wf_json_set(
      object, "input",
      encoded(wf_verb_table[one->verb].takes_bytes ? wf_buffer_hex : wf_buffer_escaped, one->input));
}

void wf_json_set_answer(json_t *object, const char *key, const wf_answer *answer) {
  json_t *parts = wf_json_set(object, key, json_object());
  wf_json_set_text(parts, "status", wf_status_name(answer->status));
  (void)wf_json_set(parts, "hex", encoded(wf_buffer_hex, answer->bytes));
  (void)wf_json_set(parts, "text", encoded(wf_buffer_escaped, answer->text));
}

static int append(const char *text, size_t size, void *buffer) {
  wf_buffer_add(buffer, (wf_span){text, size});
  return 0;
}

void wf_json_dump(json_t *value, size_t flags, wf_buffer *out) {
  if (json_dump_callback(value, append, out, flags | JSON_REAL_PRECISION(6)))
    wf_die(WF_EXIT_CANNOT_RUN, "out of memory");
  wf_buffer_text(out, "\n");
  json_decref(value);
}

void wf_json_save(json_t *value, const char *folder, const char *name) {
  wf_buffer text = {0};
  wf_json_dump(value, JSON_INDENT(2), &text);
  wf_write_in(folder, name, wf_buffer_span(&text));
  wf_buffer_free(&text);
}

json_t *wf_json_load(const char *folder, const char *name) {
  wf_buffer text = {0};
  if (!wf_try_read_in(folder, name, &text)) return NULL;
  wf_normalize_text(&text);
  json_error_t error;
  json_t *value = json_loadb(text.data, text.size, JSON_ALLOW_NUL, &error);
  wf_buffer_free(&text);
  if (!value) wf_die(WF_EXIT_BAD_INPUT, "%s/%s:%d: it is damaged: %s", folder, name, error.line, error.text);
  size_t format = wf_json_get_count(value, "format");
  if (format != WF_JSON_FORMAT)
    wf_die(WF_EXIT_BAD_INPUT, "%s/%s: %s", folder, name,
           format ? "its format is newer than this wavefuzz" : "it has no format");
  return value;
}

static const char *text_of(const json_t *value) {
  return wf_intern((wf_span){json_string_value(value), json_string_length(value)});
}

const char *wf_json_get_text(const json_t *object, const char *key) {
  return text_of(json_object_get(object, key));
}

size_t wf_json_get_count(const json_t *object, const char *key) {
  json_int_t count = json_integer_value(json_object_get(object, key));
  return count > 0 ? (size_t)count : 0;
}

void wf_json_get_names(const json_t *object, const char *key, wf_names *out) {
  const json_t *list = json_object_get(object, key);
  for (size_t i = 0; i < json_array_size(list); i++)
    (void)wf_names_add(out, text_of(json_array_get(list, i)));
}

void wf_json_set_places(json_t *object, const char *key, const wf_source_place *places, size_t count) {
  json_t *array = wf_json_set(object, key, json_array());
  for (size_t i = 0; i < count; i++) {
    json_t *place = wf_json_set(array, NULL, json_object());
    wf_json_set_text(place, "file", places[i].file);
    wf_json_set_count(place, "line", places[i].line);
    wf_json_set_text(place, "function", places[i].function);
  }
}

wf_places wf_json_get_places(const json_t *object, const char *key) {
  wf_places places = {0};
  for (const json_t *place = NULL;
       places.count < WF_MOST_PLACES && (place = json_array_get(json_object_get(object, key), places.count));)
    places.items[places.count++] =
        (wf_source_place){wf_json_get_text(place, "file"), wf_json_get_text(place, "function"),
                          (unsigned)wf_json_get_count(place, "line")};
  return places;
}
