/* A scenario's numbers. Each is declared in one row of a list such as
 *
 *     #define CARROT_PARAMETERS(X) X(float, decay, .initial = {0.1}, .unit = "1/s", .meaning = "...") ...
 *
 * which gives a struct's members (ES_PARAMETER_MEMBER), and the declarations from which C checks them and
 * Python makes the scenario's keys (ES_DECLARE_PARAMETER). */
#ifndef ES_PARAMETERS_H
#define ES_PARAMETERS_H

#include "core/error.h"

typedef float es_span[2];
typedef int32_t es_count_span[2];
typedef float es_area[4];

/* clang-format off */
#define ES_POSITIVE .low = 1e-6

/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define ES_PARAMETER_MEMBER(ctype, key, ...) ctype key;
#define ES_MEMBER_TYPE(member) _Generic(member, bool: ES_BOOL, int32_t: ES_I32, int32_t *: ES_I32, \
    int64_t: ES_I64, float: ES_F32, float *: ES_F32, double: ES_F64)
#define ES_MEMBER_WIDTH(member) _Generic(member, int32_t *: sizeof member / 4, float *: sizeof member / 4, default: 1)
/* Expects ES_OWNER to name the struct. */
#define ES_DECLARE_PARAMETER(ctype, key, ...) \
    {.name = #key, .type = ES_MEMBER_TYPE(((ES_OWNER *)0)->key), .width = ES_MEMBER_WIDTH(((ES_OWNER *)0)->key), \
     .offset = offsetof(ES_OWNER, key), __VA_ARGS__},
/* NOLINTEND(bugprone-macro-parentheses) */
/* clang-format on */

/* Each takes a list of declarations that ends with a nameless one, and the struct that they describe. */
void es_parameters_reset(const es_parameter_info *parameters, void *owner);
/* Takes every value of every parameter, in their order. */
es_status es_parameters_write(const es_parameter_info *parameters, void *owner, const char *section,
                              int32_t count, const double *values);
es_status es_parameters_check(const es_parameter_info *parameters, const void *owner, const char *section);
/* Fails if a parameter that only matters at the start differs between the two. */
es_status es_parameters_check_change(const es_parameter_info *parameters, const void *before,
                                     const void *after, const char *section);

#endif
