// Preloaded into a program, this hides AVX-512, VNNI and AMX from CPUID, so that every engine in a
// race picks its AVX2 kernels. It needs Linux on x86-64, with `cpuid_fault` in /proc/cpuinfo.

#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include <asm/prctl.h>
#include <cpuid.h>
#include <sys/syscall.h>
#include <ucontext.h>
#include <unistd.h>

namespace {

struct Answer {
  unsigned a, b, c, d;
};

/// For this thread, and those that it starts. A forbidden CPUID raises SIGSEGV.
bool allow_cpuid(bool is_allowed) {
  return syscall(SYS_arch_prctl, ARCH_SET_CPUID, long{is_allowed}) == 0;
}

Answer ask_and_hide(unsigned leaf, unsigned subleaf) {
  Answer answer{};
  allow_cpuid(true);
  __cpuid_count(leaf, subleaf, answer.a, answer.b, answer.c, answer.d);
  allow_cpuid(false);
  if (leaf == 7 && subleaf == 0) {
    answer.b &=
        ~(bit_AVX512F | bit_AVX512DQ | bit_AVX512IFMA | bit_AVX512CD | bit_AVX512BW | bit_AVX512VL);
    answer.c &= ~(bit_AVX512VBMI | bit_AVX512VBMI2 | bit_AVX512VNNI | bit_AVX512BITALG |
                  bit_AVX512VPOPCNTDQ);
    answer.d &= ~0x03c00100U;  // AMX, and AVX-512's FP16 and VP2INTERSECT
  } else if (leaf == 7 && subleaf == 1) {
    answer = {};  // AVX-VNNI, BF16, AVX10 and other newer extensions
  }
  return answer;
}

void answer_cpuid(int /*signal*/, siginfo_t* fault, void* context) {
  greg_t* registers = static_cast<ucontext_t*>(context)->uc_mcontext.gregs;
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  const auto* instruction = reinterpret_cast<const void*>(registers[REG_RIP]);
  if (fault->si_code != SI_KERNEL || std::memcmp(instruction, "\x0f\xa2", 2) != 0) {
    std::signal(SIGSEGV, SIG_DFL);  // a real fault, which now comes again
    return;
  }
  const auto [a, b, c, d] = ask_and_hide(registers[REG_RAX], registers[REG_RCX]);
  registers[REG_RAX] = a;
  registers[REG_RBX] = b;
  registers[REG_RCX] = c;
  registers[REG_RDX] = d;
  registers[REG_RIP] += 2;
}

__attribute__((constructor)) void start() {
  struct sigaction action = {};
  action.sa_sigaction = answer_cpuid;
  action.sa_flags = SA_SIGINFO;
  if (sigaction(SIGSEGV, &action, nullptr) == 0 && allow_cpuid(false)) return;
  std::perror("avx2_only: cannot trap CPUID");
  std::_Exit(EXIT_FAILURE);
}

}  // namespace
