// Effects as text: `reads=s[8:9],scc writes=v4 flow=next`.
#include <stdlib.h>

#include "isa/gcn/syntax.h"

#define LONGEST_NAME 32
#define MOST_VGPRS 1024

static const char *const flow_names[] = WF_FLOW_NAMES;

static bool is_among_more_vgprs(const gcn_mode *mode, unsigned code) {
  return code >= CODE_VGPR && mode->features & GCN_BIT(FEATURE_more_vgprs);
}

// How many registers from `code` on have one name together.
static unsigned width_at(const gcn_mode *mode, const wf_registers *all, unsigned code) {
  unsigned width = 1, last = is_among_more_vgprs(mode, code)                      ? WF_REGISTER_CODES - 1
                             : code >= CODE_VGPR                                  ? code | (CODE_VGPR - 1)
                             : code <= mode->last_sgpr                            ? mode->last_sgpr
                             : code >= mode->first_ttmp && code <= CODE_LAST_TTMP ? CODE_LAST_TTMP
                             : scalar_of(mode, code, 2)->name && code < CODE_ZERO && !(code % 2) ? code + 1
                                                                                                 : code;
  while (code + width <= last && wf_has_register(all, code + width)) width++;
  return width;
}

static char *put_registers(char *at, const gcn_mode *mode, const wf_registers *all) {
  const char *start = at;
  for (unsigned code = 0, width = 1; code < WF_REGISTER_CODES; code += width, width = 1) {
    if (!wf_has_register(all, code)) continue;
    if (at > start) at = PUT(at, ",");
    width = width_at(mode, all, code);
    at = code == WF_SCC                    ? PUT(at, "scc")
         : is_among_more_vgprs(mode, code) ? wf_gcn_put_vgprs(at, code - CODE_VGPR, width)
                                           : wf_gcn_put_register(at, mode, code, width);
  }
  return at;
}

size_t wf_print_registers(const wf_target *target, const wf_registers *all, char out[WF_MAX_EFFECTS]) {
  char *end = put_registers(out, target->tables, all);
  *end = 0;
  return (size_t)(end - out);
}

size_t wf_print_effects(const wf_target *target, const wf_effects *effects, char out[WF_MAX_EFFECTS]) {
  char *at = put_registers(PUT(out, "reads="), target->tables, &effects->reads.all);
  at = put_registers(PUT(at, " writes="), target->tables, &effects->writes.all);
  at = wf_put_text(PUT(at, " flow="), flow_names[effects->flow]);
  if (effects->has_target)
    at = wf_put_decimal(effects->to < 0 ? PUT(at, " to=-") : PUT(at, " to="),
                        (uint64_t)(effects->to < 0 ? -effects->to : effects->to));
  *at = 0;
  return (size_t)(at - out);
}

// `v[4:6]` need not be a tuple that an instruction could name, and it may run past v255 where the GPU has
// more.
static bool read_numbered(const wf_target *target, const char *name, wf_operand *out) {
  const gcn_mode *mode = target->tables;
  size_t letters = strspn(name, "abcdefghijklmnopqrstuvwxyz");
  bool is_range = name[letters] == '[';
  char *end = NULL, single[2 * LONGEST_NAME];
  unsigned long first = strtoul(name + letters + is_range, &end, 10),
                last = is_range && *end == ':' ? strtoul(end + 1, &end, 10) : first;
  if (!letters || end == name + letters + is_range || strcmp(end, is_range ? "]" : "") != 0 || last < first)
    return false;
  if (letters == 1 && *name == 'v' && last >= CODE_VGPR && last < MOST_VGPRS &&
      mode->features & GCN_BIT(FEATURE_more_vgprs)) {
    *out = (wf_operand){.named = CODE_VGPR + (uint32_t)first % CODE_VGPR,
                        .width = first < CODE_VGPR ? CODE_VGPR - (uint32_t)first : 0};
    return true;
  }
  if (last >= CODE_VGPR ||
      !wf_gcn_operand_read(target, single,
                           (size_t)(wf_put_decimal(wf_put(single, name, letters), last) - single), out))
    return false;
  out->named -= (uint32_t)(last - first), out->width = (uint32_t)(last - first) + 1;
  return true;
}

bool wf_read_registers(const wf_target *target, const char *text, size_t length, wf_registers *to) {
  char name[LONGEST_NAME + 1] = "";
  wf_operand first;
  if (length > LONGEST_NAME) return false;
  if (length > 2 && text[length - 2] == '.' && strchr("lh", text[length - 1])) length -= 2;
  if (!read_numbered(target, memcpy(name, text, length), &first) &&
      (!wf_gcn_operand_read(target, text, length, &first) ||
       wf_gcn_class(target->tables, first.named, 1) & CLASS(inline)))
    return false;
  if (first.named == CODE_VCCZ || first.named == CODE_EXECZ)
    first = (wf_operand){.named = first.named == CODE_VCCZ ? CODE_VCC : CODE_EXEC,
                         .width = target->wave64 ? 2 : 1};
  if (first.named == WF_SCC) first.width = 1;
  bool holds_nothing =
      first.named != WF_SCC &&
      !(wf_gcn_class(target->tables, first.named, 1) &
        (CLASS(vgpr) | CLASS(agpr) | CLASS(sgpr) | CLASS(m0) | CLASS(exec_lo) | CLASS(exec_hi)));
  for (unsigned i = 0; !holds_nothing && i < first.width; i++) wf_add_register(to, first.named + i);
  return true;
}
