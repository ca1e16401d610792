# Adds the renderer to ecosim_objects. Nothing of GL is needed to build: glad generates the
# declarations, and libEGL is opened at the first render.
find_package(Python REQUIRED COMPONENTS Interpreter)
set(generated ${CMAKE_BINARY_DIR}/generated)

add_custom_command(
  OUTPUT ${generated}/src/gl.c ${generated}/include/glad/gl.h ${generated}/include/glad/egl.h
  COMMAND ${Python_EXECUTABLE} -m glad --quiet --reproducible --out-path ${generated}
          --api gl:core=3.3,egl=1.5
          --extensions EGL_EXT_device_base,EGL_EXT_platform_base,EGL_EXT_platform_device,EGL_MESA_platform_surfaceless
          c
  COMMENT "Generating the GL entry points"
  VERBATIM)

file(GLOB shaders CONFIGURE_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/shaders/*.glsl)
add_custom_command(
  OUTPUT ${generated}/shaders.c
  COMMAND ${CMAKE_COMMAND} -DFOLDER=${CMAKE_CURRENT_LIST_DIR}/shaders -DOUTPUT=${generated}/shaders.c
          -P ${CMAKE_CURRENT_LIST_DIR}/embed.cmake
  DEPENDS ${shaders} ${CMAKE_CURRENT_LIST_DIR}/embed.cmake
  COMMENT "Embedding the shaders"
  VERBATIM)

file(GLOB render_sources CONFIGURE_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/*.c)
target_sources(ecosim_objects PRIVATE ${render_sources} ${generated}/src/gl.c ${generated}/shaders.c)
target_include_directories(ecosim_objects SYSTEM PUBLIC ${generated}/include)
target_compile_definitions(ecosim_objects PUBLIC EGL_NO_X11)
target_link_libraries(ecosim_objects PUBLIC ${CMAKE_DL_LIBS})
