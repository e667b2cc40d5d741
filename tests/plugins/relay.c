/* A plug-in that is whatever a test has put into `relayed_plugin`. */
#include <junco/plugin.h>

JUNCO_API const junco_plugin* relayed_plugin;

#ifndef WITHOUT_ENTRY
const junco_plugin* junco_plugin_entry(void) { return relayed_plugin; }
#endif
