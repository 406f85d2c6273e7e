// Sends the visitor's actions to `widgets.events`. The server may see only the last of several quick reports, so
// each holds all that is not yet known to be handled.
function reporter(holder, { handled }, setStateValue) {
  holder.pending = (holder.pending ?? []).filter(({ number }) => number > handled);
  return (event) => {
    holder.pending = [...holder.pending, { ...event, number: (window.l1coreEvents = (window.l1coreEvents ?? 0) + 1) }];
    setStateValue("report", holder.pending);
  };
}
