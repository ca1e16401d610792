# Keeps every operation rounded as IEEE 754 says, whatever the compiler's defaults and the user's CFLAGS.
# These options follow the user's, and so undo them. What they cannot undo, the probe finds and refuses.

# Linking with -Ofast makes the whole process flush tiny numbers to zero, and no later option stops that.
string(TOUPPER "${CMAKE_BUILD_TYPE}" build_type)
foreach(kind C SHARED_LINKER EXE_LINKER)
  foreach(flags CMAKE_${kind}_FLAGS CMAKE_${kind}_FLAGS_${build_type})
    string(REPLACE "-Ofast" "-O3" ${flags} "${${flags}}")
  endforeach()
endforeach()

set(exact)
if(CMAKE_C_COMPILER_ID STREQUAL "IntelLLVM")
  # Its default is fast-math. It warns of these options where another overrides them or a link ignores them.
  list(APPEND exact -fp-model=precise -no-ftz -no-fma
       -Wno-overriding-option -Wno-unused-command-line-argument)
endif()
# No contraction: a fused multiply-add rounds differently, so results would depend on the processor.
# The last two change no value; they let loops with sqrt and comparisons vectorise.
list(APPEND exact -ffp-contract=off -fno-fast-math -fno-math-errno -fno-trapping-math)
add_compile_options(${exact})
set(exact_link ${exact})
if(CMAKE_C_COMPILER_ID STREQUAL "GNU")
  list(APPEND exact_link -fno-unsafe-math-optimizations) # its linker looks for this one by name
endif()
add_link_options(${exact_link})

if(NOT CMAKE_CROSSCOMPILING)
  set(CMAKE_TRY_COMPILE_CONFIGURATION ${CMAKE_BUILD_TYPE})
  try_run(probe_status probe_built ${CMAKE_BINARY_DIR}/arithmetic ${CMAKE_CURRENT_LIST_DIR}/arithmetic.c
          COMPILE_DEFINITIONS ${exact} LINK_OPTIONS ${exact_link}
          COMPILE_OUTPUT_VARIABLE probe_log RUN_OUTPUT_VARIABLE probe_faults)
  if(NOT probe_built)
    message(FATAL_ERROR "${CMAKE_C_COMPILER} cannot build with exact arithmetic; try CC=gcc.\n${probe_log}")
  elseif(NOT probe_status EQUAL 0)
    message(FATAL_ERROR "This build would give other results than ecosim gives elsewhere.\n${probe_faults}"
                        "Take the option that asks for this out of CC, CFLAGS and LDFLAGS, or try CC=gcc.")
  endif()
endif()
