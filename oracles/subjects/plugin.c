#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

#include "isa/lexer.h"
#include "oracles/subject.h"
#include "oracles/subjects/isolate.h"
#include "oracles/wavefuzz_plugin.h"

typedef struct {
  wf_subject base;
  wf_isolate *isolate;
  wf_buffer greeting; // the name, a terminator, and the version
} plugin;

static const wf_plugin *loaded; // in the child

static bool load(const char *path, wf_slot *greeting) {
  void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
  loaded = library ? dlsym(library, "wavefuzz_plugin") : NULL;
  if (!loaded)
    (void)snprintf(greeting->text, sizeof greeting->text, "%s", dlerror());
  else if (loaded->abi != WF_PLUGIN_ABI)
    (void)snprintf(greeting->text, sizeof greeting->text, "its abi is %u, and this wavefuzz takes %d",
                   loaded->abi, WF_PLUGIN_ABI);
  else
    return snprintf(greeting->text, sizeof greeting->text, "%.200s\t%.200s",
                    loaded->name ? loaded->name : "plugin", loaded->version ? loaded->version : "-") > 0;
  return false;
}

static void answer(wf_slot *slot) {
  static const wf_status statuses[] = {[WF_PLUGIN_OK] = WF_STATUS_OK,
                                       [WF_PLUGIN_REJECT] = WF_STATUS_REJECT,
                                       [WF_PLUGIN_UNSUPPORTED] = WF_STATUS_UNSUPPORTED,
                                       [WF_PLUGIN_ILLEGAL] = WF_STATUS_ILLEGAL};
  wf_plugin_reply reply = {0, slot->bytes, sizeof slot->bytes, slot->text, sizeof slot->text};
  wf_plugin_status status = WF_PLUGIN_UNSUPPORTED;
  if (slot->verb == WF_DIS && loaded->decode)
    status =
        loaded->decode(slot->cpu, slot->features, (const uint8_t *)slot->input, slot->input_size, &reply);
  if (slot->verb == WF_ASM && loaded->assemble && wf_is_one_statement(slot->input, slot->input_size))
    status = loaded->assemble(slot->cpu, slot->features, slot->input, &reply);
  slot->status = (size_t)status < WF_COUNT(statuses) ? statuses[status] : WF_STATUS_UNRECORDED;
  slot->size = reply.size;
}

static void ask(wf_subject *base, const wf_case *cases, size_t count, wf_answer *answers, wf_arena *arena) {
  size_t *all = wf_allocate(count, sizeof *all);
  for (size_t i = 0; i < count; i++) all[i] = i;
  wf_isolate_ask(((plugin *)base)->isolate, &base->breaker, cases, all, count, answers, arena);
  free(all);
}

static void close_plugin(wf_subject *base) {
  plugin *self = (plugin *)base;
  wf_isolate_close(self->isolate);
  wf_buffer_free(&self->greeting);
  free(self);
}

wf_subject *wf_open_plugin(const char *file, double timeout) {
  static const wf_guest guest = {load, NULL, answer};
  plugin *self = wf_allocate(1, sizeof *self);
  char *path = wf_text("%s%s", strchr(file, '/') ? "" : "./", file); // or dlopen would search for it
  self->isolate = wf_isolate_open(&guest, path, timeout, &self->greeting);
  if (!self->isolate) wf_die(WF_EXIT_CANNOT_RUN, "cannot load the plug-in %s: %s", file, self->greeting.data);
  free(path);
  char *name = self->greeting.data, *tab = strrchr(name, '\t');
  for (char *at = name; *at; at++)
    if ((unsigned char)*at < ' ') *at = at == tab ? '\0' : ' ';
  self->base = (wf_subject){.kind = WF_SUBJECT_LIVE,
                            .name = name,
                            .version = tab + 1,
                            .timeout = timeout,
                            .ask = ask,
                            .close = close_plugin};
  return &self->base;
}
