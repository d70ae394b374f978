// What ELF's numbers mean in a code object, from LLVM's "User Guide for AMDGPU Backend".
#ifndef WF_AMDGPU_ELF_H
#define WF_AMDGPU_ELF_H

// EI_OSABI
typedef enum { WF_NO_SYSTEM, WF_HSA = 64, WF_PAL, WF_MESA } wf_system;

// EI_ABIVERSION, for versions of HSA's code objects. For other systems it is 0.
enum { WF_ABI_OF_V4 = 2, WF_ABI_OF_V6 = 4 };

// e_flags. From version 4 on, a feature has two bits for its setting. Before, one bit says "on or any".
enum { EF_AMDGPU_MACH = 0xff, EF_AMDGPU_XNACK_LOW = 8, EF_AMDGPU_SRAMECC_LOW_V3, EF_AMDGPU_SRAMECC_LOW_V4 };
enum { EF_AMDGPU_GENERIC_VERSION_LOW = 24 };
typedef enum { WF_FEATURE_UNSUPPORTED, WF_FEATURE_ANY, WF_FEATURE_OFF, WF_FEATURE_ON } wf_feature_setting;

enum { SHN_AMDGPU_LDS = 0xff00 };

// The types of notes, each with the owner that its name starts with.
enum { NT_AMD_HSA_ISA_VERSION = 3, NT_AMD_HSA_ISA_NAME = 11, NT_AMD_PAL_METADATA, NT_AMDGPU_METADATA = 32 };

static inline const char *wf_owner_of_note(unsigned type) {
  return type < NT_AMDGPU_METADATA ? "AMD" : "AMDGPU";
}

#endif
