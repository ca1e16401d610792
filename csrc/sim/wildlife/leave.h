/* Stage 6, first part: weaning, and the animals that leave their groups alone or when a group splits. */
#ifndef ES_WILDLIFE_LEAVE_H
#define ES_WILDLIFE_LEAVE_H

#include "sim/state.h"

es_status es_leave_groups(es_sim *sim);
es_status es_split_groups(es_sim *sim);

#endif
