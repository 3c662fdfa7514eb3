ALTER TABLE mediator_activities ADD COLUMN subject text;
ALTER TABLE mediator_activities ADD COLUMN priority bigint NOT NULL DEFAULT 0;
ALTER TABLE mediator_activities ADD COLUMN holder text COLLATE "C";
CREATE INDEX mediator_activities_claimed ON mediator_activities (holder, assignee) WHERE is_open AND holder IS NOT NULL;

-- The activities whose place on the worklists the step has changed, with spaces between them.
ALTER TABLE mediator_history ADD COLUMN pids text;

-- Earlier formats kept the starter only inside the state, and the server fills it in.
ALTER TABLE mediator_instances ADD COLUMN starter text COLLATE "C";
-- The wfid as it is searched, where that is not simply its ASCII letters in lower case.
ALTER TABLE mediator_instances ADD COLUMN folded_wfid text COLLATE "C";
CREATE INDEX mediator_instances_started ON mediator_instances (starter, id);
