/** Names in rising order, which are mostly asked for in that order. */
export class SortedNames {
  readonly all: string[];
  #next = 0;

  constructor(all: string[] = []) {
    this.all = all;
  }

  indexOf(name: string): number | undefined {
    const at = this.all[this.#next] === name ? this.#next : this.firstFrom(name);
    if (this.all[at] !== name) return undefined;
    this.#next = at + 1;
    return at;
  }

  /** Where a name is, or would be. */
  firstFrom(name: string): number {
    let [low, high] = [0, this.all.length];
    while (low < high) {
      const middle = (low + high) >>> 1;
      if ((this.all[middle] as string) < name) low = middle + 1;
      else high = middle;
    }
    return low;
  }
}
