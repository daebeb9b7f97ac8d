// The picker, for a page that needs to know one category. See forms.py.

import { Choice } from "./choice.js";
import { outboxOf } from "./outbox.js";
import { DropDownPicker } from "./picker.js";

export default async function ({ parentElement, data, setStateValue }) {
  const [root, { server }] = [parentElement.querySelector(".picker"), outboxOf(data.project)];
  if (!root.picker) {
    let reported = data.chosen;
    const onChange = () => {
      const { picks: [name = null], typed } = root.picker.choice;
      const chosen = typed ? null : name; // the page must not act on a category that the person is replacing
      if (chosen !== reported) setStateValue("chosen", (reported = chosen));
    };
    root.picker = new DropDownPicker(root, data.label, { onChange });
    root.picker.input.addEventListener("blur", () => root.picker.choice?.typed && root.picker.finish());
  }
  await server.knowing(data.categories_version);
  const { picker } = root;
  const typed = picker.input.value;
  const picks = data.chosen ? [data.chosen] : [];
  if (!picker.choice) picker.show(new Choice(server.categories, { picks, maxLabels: 1, without: data.without }));
  else if (root.version !== server.categories.version) picker.change((choice) => choice.follow(server.categories));
  if (typed !== picker.choice.typed) picker.change((choice) => choice.type(typed));
  root.version = server.categories.version;
}
