// Keeps decisions in the browser. Each fact has its own key, so pages and tabs never overwrite each other.

const KEY_PREFIX = "egd-review:";

const storage = {
  failed: false,

  attempt(action) {
    try {
      return action(window.localStorage); // even naming it throws where it is forbidden
    } catch {
      this.failed = true;
      return null;
    }
  },

  // Finds out before the first decision whether it could be kept.
  probe() {
    this.write("probe", {});
    this.write("probe", null);
  },

  read(id) {
    const text = this.attempt(store => store.getItem(KEY_PREFIX + id));
    try {
      return JSON.parse(text);
    } catch {
      return null;
    }
  },

  write(id, value) {
    const key = KEY_PREFIX + id;
    this.attempt(store => (value ? store.setItem(key, JSON.stringify(value)) : store.removeItem(key)));
  },

  // Calls back with the id of each fact that another tab changes.
  watch(changed) {
    addEventListener("storage", ({ key }) => key?.startsWith(KEY_PREFIX) && changed(key.slice(KEY_PREFIX.length)));
  },
};
