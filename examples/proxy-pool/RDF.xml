<task id="through-proxies">
  <param id="site" default="http://127.0.0.1:8080"/>
  <param id="first" default="http://127.0.0.1:8888"/>
  <param id="second" default="socks5://127.0.0.1:1080"/>
  <http delay="100ms">
    <proxy url="${param.first}"/>
    <proxy url="${param.second}"/>
  </http>
  <filter id="page" in="${param.site}/">
    <follow/>
    <key id="sku" css=".sku" required="true"/>
    <key id="name" css="h1"/>
  </filter>
  <database url="sqlite:shop.db" table="items" hashcode="page.sku"/>
</task>
