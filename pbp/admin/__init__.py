"""Running a campaign: members, held mail, backups, erasing and the doctor."""
