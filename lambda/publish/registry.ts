import type { Publish } from '../model/message.ts';
import type { Route } from '../model/route.ts';
import type { Channel, SendOptions } from './channels/channel.ts';
import { email } from './channels/email/email.ts';
import { events } from './channels/events/events.ts';
import { pagerDuty } from './channels/pagerduty/pagerduty.ts';
import { securityHub } from './channels/security-hub/security-hub.ts';
import { slack } from './channels/slack/slack.ts';

export const CHANNELS: Record<string, Channel> = {
  email,
  slack,
  events,
  pagerduty: pagerDuty,
  'security-hub': securityHub,
};

export function channelOf({ name, channel }: Route): Channel {
  const found = CHANNELS[channel];
  if (!found) throw new Error(`route ${name}: there is no channel ${channel}`);
  return found;
}

export function awsPublisher(config: SendOptions['config'], homeRegion?: string): Publish {
  return async (route, messages) => {
    if (route.destination === undefined)
      throw new Error('it has no topicArn; for a deployed stack, use --stack');
    await channelOf(route).send(route.destination, messages, { route, config, homeRegion });
  };
}

export async function whyUnreceived(route: Route, isSpare = false): Promise<string | undefined> {
  return route.destination && channelOf(route).whyUnreceived?.(route.destination, isSpare);
}
