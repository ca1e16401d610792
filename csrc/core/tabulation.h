/* Finding the parts of a program that follow from age alone, and filling its table of ages with them. */
#ifndef ES_TABULATION_H
#define ES_TABULATION_H

#include "core/program.h"

/* Makes the table of a program that has just been bound, once it has run enough to pay for one. */
void es_tabulate_ages(es_program *program);

#endif
