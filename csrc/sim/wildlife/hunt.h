/* Stage 3: each prey in a group's radius has a waiting time, which runs only while the group searches.
 * The group takes them in that order, as long as the step lasts. */
#ifndef ES_WILDLIFE_HUNT_H
#define ES_WILDLIFE_HUNT_H

#include "sim/state.h"

es_status es_hunt_prey(es_sim *sim);

#endif
