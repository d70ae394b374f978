// The operands that have a grammar of their own, as LLVM's "AMDGPU Instruction Operand Syntax" and "Modifier
// Syntax" give it. The printer writes only one spelling of each, so changing its text reaches few of the
// others.
#include <stdlib.h>
#include <string.h>

#include "fuzz/harness/settings.h"
#include "fuzz/mutate/mutate.h"

#define BITS "{0;1}"
#define SWIZZLE_BIT "{0;1;p;i}"
#define COUNTER "{vmcnt;expcnt;lgkmcnt}{;;_sat}({#;%})"
#define DEPENDENCY "$depctr_$({0;1;#;%})"
#define DELAY_ID "{$VALU_$;$TRANS32_$;$SALU_$;$FMA_$;NO_DEP}"
#define DELAY "{instid0(" DELAY_ID ");instskip({SAME;NEXT;$SKIP_$});instid1(" DELAY_ID ")}"
#define HWREG "hwreg({$HW_REG_$;#;%}{;, {#;%}, {#;32;%}})"
#define HWREG_FIELDS "`id: {$HW_REG_$;#}{;, offset: %}{;, size: %}{;;;, id: 1}'"
#define MESSAGE "sendmsg({$MSG_$;#;%}{;, {$GS_OP_$;$SYSMSG_$;#}{;, #}})"
#define GPR_MODE "{SRC0;SRC1;SRC2;DST}"
#define FORMAT "{$BUF_DATA_$;$BUF_NUM_$;$BUF_FMT_$}"

static const char *const statements[] = {
    "ds_swizzle_b32 v1, v2 offset:swizzle({QUAD_PERM,#,#,{0;1},{2;3;%};BROADCAST,{2;4;8;16;32;%},{0;#};"
    "SWAP,{1;2;4;8;16;%};REVERSE,{2;4;8;16;32;%};FFT,{#;%};ROTATE,{0;1;#},{#;%};"
    "BITMASK_PERM,\"" SWIZZLE_BIT SWIZZLE_BIT SWIZZLE_BIT SWIZZLE_BIT "{0;1;p;i;x;}\"})",
    "s_waitcnt " COUNTER "{;{ ; & ;, }" COUNTER "}",
    "s_{waitcnt_depctr;wait_alu} " DEPENDENCY "{;{ ; & ;, }" DEPENDENCY "}",
    "s_delay_alu " DELAY "{; | " DELAY "; | " DELAY " | " DELAY "}",
    "s_getreg_b32 s1, {" HWREG ";" HWREG_FIELDS ";%}",
    "s_setreg_{b32;imm32_b32} {" HWREG ";" HWREG_FIELDS "}, {s1;%}",
    "s_sendmsg{;halt;_rtn_b32 s1,;_rtn_b64 s[2:3],} {" MESSAGE ";" MESSAGE ";%}",
    "s_set_gpr_idx_{on s1,;mode} {gpr_idx({;" GPR_MODE "{;," GPR_MODE "}});%}",
    "s_{branch;cbranch_scc1;endpgm;call_b64 s[2:3],;set_vgpr_msb;version;clause;sleep} {%;$UC_VERSION$}",
    "tbuffer_load_format_x v1, off, s[4:7], {;;dfmt:#, ;nfmt:#, ;dfmt:%, nfmt:#, ;format:%, }s1"
    "{; format:[" FORMAT "{;," FORMAT "}]; format:%}",
    "{exp;export} {mrt;pos;param;dual_src_blend;mrtz;null;prim}{#;;%} {v1;off}, {v1;off}, {v2;off}, {v2;off}"
    "{; done}{; compr; vm; row_en}",
    "v_interp_{p1_f32 v1, v2;mov_f32 v1, p{0;10;20;#};p1ll_f16 v1, v2}, attr{#;%}{.x;.w;.q;}{;; high}",
    "v_mov_b32{;_dpp} v1, v2 {quad_perm:[#,{0;1},2,{3;%}];dpp8:[#,#,#,#,#,#,#,{#;%}];$row_$;$wave_$;"
    "{row_shl;row_ror;row_bcast;row_share;row_xmask;row_newbcast;wave_shl}:%}{; row_mask:%}{; "
    "bound_ctrl:#}{; fi:#}",
};

static const char *const operands[] = {
    "{v;s;a;ttmp;acc}[{#;%}{;:{#;%}}]",
    "{v;s;a;ttmp}%",
    "[{v2, v3;s2, s3;a2, a3;ttmp2, ttmp3;v2, s3;v2, v4;v[2:3], v4;v2.l, v3.l}{;;, v4;, s4, s5}]",
    "[{vcc;exec;flat_scratch;xnack_mask;tba;tma}_lo{;, {vcc;exec;flat_scratch;xnack_mask;tba;tma}_hi}]",
    "{$src_$;vccz;execz;scc;tba;tma;pc}",
    "{-;;--;neg(-}{|;abs(;sext(;lit(;lit64(}{v1;s1;%;0.5;-1.5e3}{|;)}",
    "%",
};

static const char *const modifiers[] = {
    "{op_sel;op_sel_hi;neg_lo;neg_hi;neg}:[" BITS "{;," BITS "{;," BITS "{;,{0;1;#}}}}]",
    "{dst_sel;src0_sel;src1_sel}:{$BYTE_$;$WORD_$;DWORD;#}",
    "dst_unused:$UNUSED_$",
    "{th:$TH_$;scope:$SCOPE_$}",
    "dim:{$SQ_RSRC_$;1D;2D;3D;CUBE;1D_ARRAY;2D_MSAA_ARRAY;#}",
    "$matrix_$:{$MATRIX_$;#}",
    "{mul;div}:{1;2;4;#}",
    "{no;}{glc;slc;dlc;scc;sc0;sc1;nt;nv;gds;lds;tfe;lwe;d16;a16;r128;da;unorm;clamp;high;scale_offset}",
    ("{offset;offset0;offset1;inst_offset;dmask;cbsz;abid;blgp;bitop3;byte_sel;index_key;scale_sel;$wait_$}"
     ":{#;%}"),
};

static bool is_set(const char *variable) {
  const char *value = getenv(variable);
  return value && *value;
}

bool wf_aims_at_syntax(const wf_target *target) {
  static int is_filtered = -1;
  if (is_filtered < 0) is_filtered = is_set(WF_ONLY_VARIABLE) || is_set(WF_VALID_VARIABLE);
  return !is_filtered && !wf_family_of(target->gpu)->has_programs;
}

void wf_write_operand(wf_random *random, const wf_target *target, char out[WF_PIECE_ROOM]) {
  (void)wf_expand_template(random, target, WF_PICK(random, operands), out, WF_PIECE_ROOM);
}

void wf_write_modifier(wf_random *random, const wf_target *target, char out[WF_PIECE_ROOM]) {
  (void)wf_expand_template(random, target, WF_PICK(random, modifiers), out, WF_PIECE_ROOM);
}

void wf_write_special_statement(wf_random *random, const wf_target *target, char out[WF_PIECE_ROOM]) {
  (void)wf_expand_template(random, target, WF_PICK(random, statements), out, WF_PIECE_ROOM);
}
