cmake_minimum_required(VERSION 3.20)
project(ecosim C)

option(ECOSIM_TESTS "Build the Check suite" OFF)
option(ECOSIM_SANITIZE "Build with ASan and UBSan" OFF)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

include(CheckIPOSupported)
check_ipo_supported(RESULT can_inline_across_files)
if(can_inline_across_files AND CMAKE_C_COMPILER_ID STREQUAL "GNU")
  set(CMAKE_INTERPROCEDURAL_OPTIMIZATION_RELEASE ON)
endif()

find_package(OpenMP REQUIRED)
find_package(Threads REQUIRED)

# No contraction: a fused multiply-add rounds differently, so results would depend on the processor.
# The other two maths flags change no value; they let loops with sqrt and comparisons vectorise.
add_compile_options(-ffp-contract=off -fno-math-errno -fno-trapping-math -Wall -Wextra -Wshadow)
if(CMAKE_C_COMPILER_ID MATCHES "Clang")
  add_compile_options(-Wno-bitwise-instead-of-logical) # & and | keep the hot loops free of branches
endif()
add_compile_definitions(_GNU_SOURCE)
if(ECOSIM_SANITIZE)
  add_compile_options(-fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all -g)
  add_link_options(-fsanitize=address,undefined)
endif()

file(GLOB_RECURSE sources CONFIGURE_DEPENDS csrc/core/*.c csrc/terrain/*.c csrc/sim/*.c)
add_library(ecosim_objects OBJECT ${sources})
target_include_directories(ecosim_objects PUBLIC csrc csrc/include)
target_link_libraries(ecosim_objects PUBLIC OpenMP::OpenMP_C Threads::Threads m)
include(csrc/render/render.cmake OPTIONAL)

add_library(ecosim SHARED)
target_link_libraries(ecosim PRIVATE ecosim_objects)
install(TARGETS ecosim LIBRARY DESTINATION ecosim)
install(DIRECTORY csrc/include/ DESTINATION ecosim)

if(ECOSIM_TESTS)
  find_package(PkgConfig REQUIRED)
  pkg_check_modules(CHECK REQUIRED IMPORTED_TARGET check)
  enable_testing()
  file(GLOB suites CONFIGURE_DEPENDS tests/c/test_*.c)
  foreach(suite ${suites})
    get_filename_component(name ${suite} NAME_WE)
    add_executable(${name} ${suite} tests/c/main.c)
    target_link_libraries(${name} PRIVATE ecosim_objects PkgConfig::CHECK)
    add_test(NAME ${name} COMMAND ${name})
    set_tests_properties(${name} PROPERTIES TIMEOUT 300) # Check's own limits need a fork
  endforeach()
endif()
