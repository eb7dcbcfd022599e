<task id="quay" timezone="Europe/London">
  <param id="site" default="http://127.0.0.1:8080"/>
  <!-- One page at a time, so that each page can use what the ones before it taught. -->
  <http concurrency="1" delay="100ms"/>
  <filter id="event" in="${param.site}/" class="events">
    <follow regex="/shows/"/>
    <option name="venues" value="venues.txt"/>
  </filter>
  <database url="sqlite:events.db" table="events" hashcode="event.name, event.start"/>
</task>
