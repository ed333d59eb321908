/* The text of the .cl files in this folder, which the build embeds. */
#ifndef WEIR_DEVICE_SOURCES_H
#define WEIR_DEVICE_SOURCES_H

extern const char prelude_source[], flow_source[], pull_source[], push_source[], sets_source[],
    vertex_step_source[], vertex_program_source[];

#endif
