/** Where a sandbox is. What is unset is left to OpenShell: its active gateway, and its default workspace. */
export interface Place {
  gateway?: string;
  workspace?: string;
}

/** The flags that name a place, for `openshell` and for our own commands. */
export function placeFlags({ gateway, workspace }: Place): string[] {
  return [...(gateway ? ['--gateway', gateway] : []), ...(workspace ? ['--workspace', workspace] : [])];
}

/** The same text for the same place. */
export function placeKey(place: Place): string {
  return placeFlags(place).join(' ');
}

/** What the flags name, and the rest as it is remembered. */
export function choosePlace(flags: Place, remembered: Place = {}): Place {
  return { gateway: flags.gateway ?? remembered.gateway, workspace: flags.workspace ?? remembered.workspace };
}
