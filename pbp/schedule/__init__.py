"""What happens because time has passed: deadlines, reminders and the digest."""
