file(GLOB sources CONFIGURE_DEPENDS store/*.c shrink/*.c describe/*.c gate/*.c report/*.c diff/*.c gaps/*.c run/*.c)
add_library(wavefuzz-triage STATIC ${sources})
target_compile_options(wavefuzz-triage PRIVATE ${WF_WARNINGS})
target_link_libraries(wavefuzz-triage PUBLIC wavefuzz-oracles m)
