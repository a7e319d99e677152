import { InputError } from '../../lambda/errors.ts';
import type { Checkup } from '../../lambda/job/doctor/checkup.ts';
import { counted, oneLine } from '../../lambda/text.ts';
import { TOOL_NAME } from '../../lambda/version.ts';
import { examineThroughStack } from '../doctor/examine.ts';
import { showProgress } from '../doctor/progress.ts';
import { newcomerOf, type Newcomer } from './newcomer.ts';

/** The clusters that the deployed hub cannot read now. `warn` is given whatever else keeps the fleet from being whole. */
export async function newcomersOfStack(
  stack: string,
  awsAuth: boolean,
  warn: (message: string) => void,
): Promise<Newcomer[]> {
  const progress = showProgress(process.stderr);
  const { checkups, unchecked } = await examineThroughStack(stack, progress).finally(() => {
    progress.clear();
  });
  for (const { size, error } of unchecked) warn(`${counted(size, 'cluster')} could not be checked: ${error}`);
  for (const checkup of checkups) {
    const { id, failure } = checkup;
    if (failure && !needsOnboarding(checkup))
      warn(`${id} is left out. ${failure.cause} ${failure.advice ?? ''}`);
  }

  const waiting = checkups.filter(needsOnboarding);
  const unreached = waiting.filter(({ failure }) => failure?.step === 'connect').length;
  if (unreached > 0)
    note(
      `The hub has no network path to ${counted(unreached, 'cluster')} of these. Access alone is not enough there: \`doctor\` says what is missing.`,
    );
  if (checkups.length + unchecked.length === 0)
    warn('The hub finds no cluster. Check its accounts, regions and filters.');
  else if (unchecked.length === 0 && checkups.every(({ failure }) => !failure))
    note('Every cluster is onboarded.');

  return waiting.map(({ id, signIn }) => {
    if (!signIn)
      throw new InputError(
        `stack ${stack} is from an earlier release; deploy it again, or name the clusters with --cluster`,
      );
    return newcomerOf(id, signIn.roleName, awsAuth || signIn.authenticationMode === 'CONFIG_MAP');
  });
}

/** One that cannot be reached may lack access too. One whose collector fails needs that fixed, and no second one. */
function needsOnboarding({ kind, failure, collector }: Checkup): boolean {
  if (kind !== 'cluster' || !failure) return false;
  if (failure.step === 'connect') return collector === undefined;
  return failure.step === 'authenticate' || failure.step === 'permissions';
}

function note(message: string): void {
  process.stderr.write(`${TOOL_NAME}: ${oneLine(message)}\n`);
}
